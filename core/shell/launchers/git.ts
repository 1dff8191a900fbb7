import { findOption, readArguments } from "../options";
import { literalWord } from "../word";
import { joinWords, type Launcher } from "./launcher";

export const git: Launcher = (args) => {
  const { options, operands } = readArguments(
    args,
    "-c -C --git-dir --work-tree --namespace --config-env",
    true,
  );
  const settings = options.flatMap(({ name, value }) =>
    value && /^-c|^--config-env/.test(name) ? [value.value] : [],
  );
  if (
    settings.some((setting) =>
      /^(?:alias\.|include|\0)|^[^=]*(?:command|fsmonitor|hookspath)=/i.test(setting),
    )
  ) {
    return { unknown: "It gives git a setting that can run another command." };
  }
  const scripts = settings
    .flatMap((setting) => /^[^=]*(?:pager|editor|external)[^=]*=(.+)/is.exec(setting)?.slice(1) ?? [])
    .map(literalWord);
  const [subcommand, ...rest] = operands;
  const script =
    subcommand?.value === "rebase" && findOption(readArguments(rest, "-x --exec"), "-x --exec")?.value;
  if (script) scripts.push(script);
  const keyword =
    subcommand?.value === "bisect" ? "run" : subcommand?.value === "submodule" ? "foreach" : undefined;
  const start = rest.findIndex(({ value }) => value === keyword);
  if (start !== -1) scripts.push(joinWords(readArguments(rest.slice(start + 1), "", true).operands));
  return { scripts };
};
