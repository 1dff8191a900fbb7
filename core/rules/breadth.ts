import { WRAPPERS } from "../shell/launchers/wrappers";
import { literalWord, programName } from "../shell/word";
import type { Target } from "./target";

const INTERPRETER =
  /^(?:(?:ba|z|da|k|fi|c|tc)?sh|pwsh|powershell|cmd|python[\d.]*|pypy\d?|py|node(?:js)?|deno|bun|tsx|ts-node|ruby|perl|php|lua|rscript|osascript|g?awk|eval|source|\.|xargs|ssh)$/;
const RUNS_ANY_SCRIPT = /^(?:(?:npm|pnpm|yarn|bun|deno|go|docker) (?:run|exec)|python[\d.]* -m)$/;
const ONLY_PRINTS = /^(?:--version|--help|-V|--test|--check)$/;

/** Whether a command that starts with these words, and goes on freely, can run any code. */
function runsAnything([program = "", ...args]: string[]): boolean {
  const name = programName(literalWord(program));
  const line = [name, ...args].join(" ");
  if (WRAPPERS.has(line) || RUNS_ANY_SCRIPT.test(line)) return true;
  const onlyOptions = args.every((word) => word.startsWith("-") && !ONLY_PRINTS.test(word));
  if (onlyOptions && (INTERPRETER.test(name) || WRAPPERS.has(name))) return true;
  return (
    WRAPPERS.has(name) && args.some((word, index) => INTERPRETER.test(word) && index === args.length - 1)
  );
}

const RUNS_ANY_CODE = "names an interpreter or a launcher, so it allows any code";

/** Why an allow rule lets an agent run whatever it likes. Mode `auto` sets such rules aside. */
export function whyUnbounded(target: Target): string | undefined {
  if (target.kind === "tool") {
    const [name = ""] = target.name;
    if (name === "Agent") return "allows any subagent";
    return /^(?:Bash|Monitor|PowerShell|shell|shell_command|exec_command)$/.test(name)
      ? "allows every command"
      : undefined;
  }
  if (target.kind === "prefix") {
    const [programs = [], second = [undefined], ...rest] = target.words;
    const starts = programs.flatMap((program) =>
      second.map((word) => (word === undefined ? [program] : [program, word])),
    );
    const tail = rest.map(([word = ""]) => word);
    return starts.some((words) => runsAnything([...words, ...tail])) ? RUNS_ANY_CODE : undefined;
  }
  if (target.kind !== "command" || target.pattern.length === 1) return undefined;
  const head = target.pattern[0]?.replace(/[\s'"]+$/, "") ?? "";
  if (head === "") return "starts with a wildcard, so it allows any program";
  return runsAnything(head.split(/ +/)) ? RUNS_ANY_CODE : undefined;
}

const POWERFUL =
  /^(?:git|gh|npm|pnpm|yarn|pip3?|cargo|docker|kubectl|helm|terraform|aws|gcloud|az|curl|wget|rm|mv|cp|chmod|dd|sed|find|psql|mysql)$/;

/** Why an allow rule reaches further than its author may think. */
export function whyBroad(target: Target): string | undefined {
  const unbounded = whyUnbounded(target);
  if (unbounded) return unbounded;
  switch (target.kind) {
    case "tool":
      return /^(?:Read|Edit|Write|WebFetch)$/.test(target.name.join("*"))
        ? "allows the tool everywhere, outside the project too"
        : undefined;
    case "host":
      return target.name.length > 1 && !/\..+\./.test(target.name.at(-1) ?? "")
        ? "allows hosts that anyone can register"
        : undefined;
    case "path": {
      const { anchor, segments } = target.pattern;
      return anchor !== "project" && !segments.some((segment) => typeof segment === "string")
        ? "covers far more than the project"
        : undefined;
    }
    case "command":
    case "prefix": {
      const programs =
        target.kind === "prefix"
          ? target.words.length === 1
            ? target.words[0]
            : []
          : target.pattern.length > 1
            ? [target.pattern[0]?.trim() ?? ""]
            : [];
      const program = programs?.find((name) => POWERFUL.test(name));
      return program && `allows everything that ${program} can do`;
    }
    case "nothing":
      return undefined;
  }
}
