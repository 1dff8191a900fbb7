// For the hook's fast path, which cannot afford to load the shell parser.
import type { Call } from "./action";
import { knownTools } from "./families";
import { placeOf, resolvePath } from "./paths";

const MAX_PATHS = 512;
const MAX_DIRECTORIES = 8;
const PATCH_HEADER = /^[ \t]*\*\*\* (?:\w+ File|Move to): (.+)$/gm;
const SHELL_WORD = /(?:[^\s;&|<>()`'"\\]|\\.|'[^']*'|"[^"]*")+/gs;

const unquote = (word: string): string =>
  word.replace(/\\(.)|'([^']*)'|"([^"]*)"/gs, "$1$2$3").replace(/^\$(?:HOME\b|\{HOME\})/, "~");

/** The words of a script, and those of the scripts quoted inside it. */
function wordsOf(script: string, depth = 2): string[] {
  return (script.match(SHELL_WORD) ?? []).slice(0, MAX_PATHS).flatMap((written) => {
    const word = unquote(written);
    if (depth > 0 && /[\s<>]/.test(word)) return [word, ...wordsOf(word, depth - 1)];
    return word.includes("=") ? [word, word.slice(word.indexOf("=") + 1)] : [word];
  });
}

/** Every absolute path that a call might name, and more: whatever looks like a word in a command. */
export function mentionedPaths(call: Call): string[] {
  const { tool, input } = call;
  const known = knownTools.get(tool);
  if (!known) return [];
  const place = placeOf(call);
  const script = [input.command ?? input.cmd ?? input.chars].flat().join(" ");
  const patched = [...script.matchAll(PATCH_HEADER)].map(([, path = ""]) => path.trim());
  const words = tool === "apply_patch" ? [] : wordsOf(script.slice(0, 65_536));
  const named = [known.path && input[known.path]].filter((path) => typeof path === "string");

  const directories = [
    typeof input.workdir === "string" ? resolvePath(input.workdir, place) : place.directory,
  ];
  for (const [index, word] of words.entries()) {
    if (!/^(?:cd|pushd|-C)$/.test(words[index - 1] ?? "") || directories.length >= MAX_DIRECTORIES) continue;
    directories.push(...directories.map((directory) => resolvePath(word, place, directory)));
  }
  const paths = [...new Set([...named, ...patched, ...words])]
    .filter((word) => word.length < 1024 && !word.includes("\0"))
    .flatMap((word) => directories.map((directory) => resolvePath(word, place, directory)));
  return [...new Set([place.root, ...directories, ...paths])].slice(0, MAX_PATHS + patched.length);
}
