import { COMPUTED_ARGUMENTS, type Launcher, OWN_CODE, spelling } from "./launcher";

export const shell: Launcher = (args, name) => {
  let index = 0;
  let flags = "";
  for (let word = args[0]; word && /^[-+]/.test(word.value); word = args[index]) {
    index++;
    if (word.value === "--" || word.value === "-") break;
    if (word.value === "--version" || word.value === "--help") return {};
    if (/^--(?:rcfile|init-file)$/.test(word.value)) return { unknown: OWN_CODE };
    if (word.value.startsWith("--")) continue;
    flags += word.value;
    index += word.value.replace(/[^oO]/g, "").length;
  }
  const [first, ...extra] = args.slice(index);
  const options = args.slice(0, index);
  if (options.some(({ kind }) => kind !== "literal")) return { unknown: COMPUTED_ARGUMENTS };
  if (!flags.includes("c")) return first && !flags.includes("s") ? { file: first } : { runsInput: true };
  if (!first) return {};
  // A plain `sh` may be dash, which splits these into commands differently.
  const differs = name !== "bash" && name !== "zsh" && /\$'|&>|\[\[|(?<!\$)\(\(/.test(first.value);
  const plain = /^(?:(?:-[lceux]+|-[eux]*o pipefail|--login) )+$/.test(spelling(options));
  return {
    scripts: [first],
    transparent: plain && extra.length === 0 && /^(?:ba|z|da)?sh$/.test(name),
    unknown: differs ? "It uses syntax that shells read differently." : undefined,
  };
};
