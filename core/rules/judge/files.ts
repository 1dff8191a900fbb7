import { isWithin } from "../../action/paths";
import type { Rule } from "../rule";
import { type FileUse, guessesAt, reachesInside, spellingsOf } from "./file-use";
import { marksOfPath } from "./guarded";
import { BUILT_IN, blankJudgement, type Context, type Cover, coverBy, type Judgement } from "./judgement";

/** Windows also knows a file by a short name, such as `GIT~1`. */
const SHORT_NAME = /~\d/;

export const writes = ({ use }: FileUse): boolean => use === "edit" || use === "remove";
const isDeny = ({ match }: Rule) => match.verdict === "deny";

/** Adds the deny, ask and review rules and the marks that a path meets, or may. */
export function restrictFile(file: FileUse, judgement: Judgement, context: Context): void {
  context.budget.spend(400 + file.path.length * 4);
  if (file.use === "list") return;
  restrictPath(file, judgement, context);
  for (const path of guessesAt(file, context.place)) {
    const guess = blankJudgement("");
    restrictPath({ ...file, path }, guess, context);
    judgement.possible.push(...guess.matched, ...guess.possible);
  }
}

/** Both ends of a symlink count. */
function restrictPath(file: FileUse, judgement: Judgement, context: Context): void {
  const { place, budget } = context;
  for (const path of spellingsOf(file.path, context).all) {
    judgement.marks.push(...marksOfPath(path, file, context));
    for (const { paths } of context.restricting) {
      const index = writes(file) ? paths.edit : paths.read;
      const matched = index.matching(path, place, budget);
      // What may not be read may not be written either.
      if (writes(file)) matched.push(...paths.read.matching(path, place, budget).filter(isDeny));
      (file.use === "mention" ? judgement.possible : judgement.matched).push(...matched);
      if (file.isGlob) judgement.possible.push(...index.matchingGlob(path, place, budget));
      if (!reachesInside(file)) continue;
      judgement.possible.push(
        ...index.inside(path, place, budget),
        ...paths.read.inside(path, place, budget).filter(isDeny),
      );
    }
  }
}

const isCertain = (file: FileUse, { place }: Context): boolean =>
  !file.doubtful &&
  !(
    place.windows &&
    SHORT_NAME.test(isWithin(file.path, place.root) ? file.path.slice(place.root.length) : file.path)
  );

export const isInProject = (file: FileUse, context: Context): boolean =>
  isCertain(file, context) &&
  spellingsOf(file.path, context).ends.every((path) => isWithin(path, context.place.root));

/** What lets this use of a file go ahead. A rule must allow both ends of a symlink. */
export function coverFile(file: FileUse, context: Context): Cover | undefined {
  const { rules, place, budget } = context;
  if (!isCertain(file, context) || (writes(file) && (rules.planning || file.isGlob))) return undefined;
  const index = rules.allowing.paths[writes(file) ? "edit" : "read"];
  const allowed = spellingsOf(file.path, context).ends.map((path) => index.matching(path, place, budget)[0]);
  if (allowed.every(Boolean)) return coverBy(allowed[0]);
  if (!isInProject(file, context)) return undefined;
  if (!writes(file)) return BUILT_IN;
  const removesProject = file.use === "remove" && file.path === place.root;
  return rules.settings.mode === "acceptEdits" && !removesProject ? { by: "mode" } : undefined;
}
