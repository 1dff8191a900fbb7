import { posix } from "node:path";
import type { Redirection } from "unbash";
import { addConstruct, countPieces, locate, type Scope } from "./context";
import { expandWord, literalWord, readWord, type Word } from "./word";

export const HARMLESS_DEVICE = /^\/dev\/(?:null|stdout|stderr|stdin|fd\/[012])$/;

/** Adds a step for each file that is redirected. Gives standard input, where a heredoc is all of it. */
export function readRedirects(scope: Scope, redirects: readonly Redirection[]): Word | undefined {
  const { script, directories, writtenFiles } = scope.analysis;
  let input: Word | undefined;
  for (const redirect of redirects) {
    countPieces(scope, 4 * directories.length);
    const { descriptor } = redirect;
    if (descriptor?.type === "FileDescriptorVariable") addConstruct(scope, redirect, "It sets a variable.");
    const isInput = descriptor
      ? descriptor.type === "FileDescriptor" && descriptor.value === 0
      : redirect.operator.startsWith("<");
    if (isInput) input = undefined;
    if (redirect.type !== "Redirect") {
      const text =
        redirect.type === "HereDoc" ? heredocText(redirect) : redirect.target && readWord(redirect.target);
      if (text?.kind === "computed") addConstruct(scope, redirect, "Its input is computed.");
      script.inputs.push(text?.value ?? "");
      if (isInput) input = text;
      continue;
    }
    for (const target of redirect.target ? expandWord(redirect.target) : []) {
      const duplicates = redirect.operator.endsWith("&") && /^(?:\d+-?|-)$/.test(target.value);
      if (duplicates || HARMLESS_DEVICE.test(target.value)) continue;
      const access = redirect.operator === "<" ? "read" : "edit";
      if (access === "edit") writtenFiles.add(posix.basename(target.value));
      scope.steps.push({ kind: "redirect", ...locate(scope, redirect), access, target, directories });
    }
  }
  return input;
}

function heredocText({ body, delimiter, operator }: Extract<Redirection, { type: "HereDoc" }>): Word {
  const { text, parts } = body;
  const unescaped = delimiter?.quoted ? text : text.replace(/\\\n|\\([$`\\])/g, "$1");
  const word = parts ? readWord({ text: "", value: text, parts }) : literalWord(unescaped);
  return { ...word, value: operator === "<<-" ? word.value.replace(/^\t+/gm, "") : word.value };
}
