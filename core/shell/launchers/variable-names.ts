import { steersPrograms } from "../variables";
import { type Launcher, OWN_CODE } from "./launcher";

/** Built-ins that take names of variables, where `a[$(…)]` runs a command even in single quotes. */
export const namesVariables: Launcher = (args, name) => {
  const isTest = name === "test" || name === "[";
  if ((isTest || name === "printf") && !args.some(({ value }) => /^-[vR]/.test(value))) return {};
  const declares = /^(?:declare|typeset|local|readonly|export)$/.test(name);
  const hidesCode = args.some(
    ({ value }) => /\$\(|`|^[^=]*\[/.test(value) || (declares && /^[^=]*\0/.test(value)),
  );
  const evaluates = args.some(({ value }) => (declares ? /^-\w*[in]/ : /^-\w*C/).test(value));
  return {
    variables: declares ? args.filter(({ value }) => value.includes("=")) : undefined,
    arithmetic: !declares && args.some(({ kind }) => kind === "computed"),
    unknown: hidesCode || evaluates ? OWN_CODE : undefined,
    exactOnly: args.some(({ value }) => steersPrograms(value.replace(/^-v|\+?=.*/gs, "")))
      ? "It changes which programs later commands run."
      : undefined,
  };
};
