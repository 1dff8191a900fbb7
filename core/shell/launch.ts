import { git } from "./launchers/git";
import { joinWords, type Launch, type Launcher, OWN_CODE, RUNS_OTHERS } from "./launchers/launcher";
import { RUNNERS, runnerLaunch } from "./launchers/runner";
import { searcher, xargs } from "./launchers/search";
import { shell } from "./launchers/shell";
import { unwrap } from "./launchers/unwrap";
import { namesVariables } from "./launchers/variable-names";
import { WRAPPERS } from "./launchers/wrappers";
import { programName, type Word } from "./word";

const each = (names: string, launcher: Launcher) => names.split(" ").map((name) => [name, launcher] as const);
const afterDashes = (args: Word[]) => args.slice(args[0]?.value === "--" ? 1 : 0);

const LAUNCHERS = new Map<string, Launcher>([
  ...each("sh bash rbash zsh dash ash ksh mksh", shell),
  ...each("fish csh tcsh pwsh powershell cmd parallel at batch", (args) =>
    args[0]?.value === "--version" ? {} : { unknown: "It runs commands in a form that is not read." },
  ),
  ...each("source .", (args) => ({ file: afterDashes(args)[0] })),
  ...each("eval", (args) => ({ scripts: [joinWords(afterDashes(args))], exactOnly: RUNS_OTHERS })),
  ...each("trap", (args) => ({ scripts: afterDashes(args).slice(0, 1), exactOnly: RUNS_OTHERS })),
  ...each("alias enable fc bind complete compgen", (args) => (args.length > 0 ? { unknown: OWN_CODE } : {})),
  ...each("hash", (args) =>
    args.some(({ value }) => /^-\w*p|\0|=/.test(value)) ? { unknown: OWN_CODE } : {},
  ),
  ...each("set shopt", (args) =>
    args.some(({ value }) =>
      /^-\w*[kH]|^(?:keyword|histexpand|nullglob|dotglob|nocaseglob|cdable_vars)$/.test(value),
    )
      ? { unknown: "It changes how the shell reads later commands." }
      : {},
  ),
  ...each("let", () => ({ arithmetic: true })),
  ...each(
    "declare typeset local readonly export read unset printf test [ mapfile readarray getopts wait",
    namesVariables,
  ),
  ...each("cd pushd popd", () => ({ exactOnly: "It leaves the project." })),
  ["xargs", xargs],
  ["find", searcher(/^-(?:exec|ok)(?:dir)?$/)],
  ...each("fd fdfind", searcher(/^(?:-[xX]|--exec(?:-batch)?)$/)),
  ["git", git],
]);

/** What a command would run in turn, as far as its words tell. */
export function launchOf(words: Word[]): Launch {
  const program = words[0];
  const args = words.slice(1);
  if (!program) return {};
  if (program.kind !== "literal") return { unknown: "The program's name is computed." };
  const name = programName(program);
  const wrapper = WRAPPERS.get(name);
  const launch = wrapper
    ? unwrap(wrapper, args)
    : RUNNERS.has(name)
      ? runnerLaunch(name, args)
      : (LAUNCHERS.get(name)?.(args, name) ?? {});
  // `./timeout` is whatever the project keeps under that name.
  launch.transparent &&= [name, `/bin/${name}`, `/usr/bin/${name}`].includes(program.value);
  if (program.value.includes("/")) launch.file ??= program;
  return launch;
}
