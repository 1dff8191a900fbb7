import type { Action, Call } from "../action/action";
import type { Warning } from "./card";
import { hasHiddenCharacters } from "./marks";

const REORDERS_OR_SMUGGLES = /[\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/u;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what rewrite a terminal's line
const DISGUISES_A_COMMAND = /[\u200b\u2060\ufeff\x08\x1b\x9b]|\r(?!\n)/;
const AUTHORITY = /(?:https?|wss?|ftp|ssh|git):\/\/([^\s/\\?#"'`<>|;]{1,300})/giu;
const DOTTED_NAME = /(?<![\p{L}\d.-])[\p{L}\d-]{1,63}(?:\.[\p{L}\d-]{1,63}){1,8}/gu;
const NOT_ASCII = /\P{ASCII}/u;
const MIXED_ALPHABETS = /[a-z][\p{sc=Cyrillic}\p{sc=Greek}]|[\p{sc=Cyrillic}\p{sc=Greek}][a-z]/iu;
const MAX_HOST_WARNINGS = 3;

function* textsIn(value: unknown): Generator<string> {
  if (typeof value === "string") yield value;
  if (typeof value !== "object" || value === null) return;
  if (!Array.isArray(value)) yield* Object.keys(value);
  for (const member of Object.values(value)) yield* textsIn(member);
}

const realHost = (authority: string): string | undefined =>
  URL.canParse(`http://${authority}`) ? new URL(`http://${authority}`).hostname : undefined;

function* lookAlikes(text: string): Generator<string> {
  for (const [, authority = ""] of text.matchAll(AUTHORITY)) {
    const host = realHost(authority);
    if (!host) continue;
    const written = authority.slice(authority.lastIndexOf("@") + 1);
    if (NOT_ASCII.test(written)) yield `${written} is spelt with look-alike letters. It is really ${host}.`;
    else if (/(?:^|\.)xn--/.test(host)) yield `${host} is an international name, which can imitate another.`;
    else if (/^[^:@]+\.(?:com|org|net|io|dev)\b[^@]*@/i.test(authority)) {
      yield `An address begins like one host, but leads to ${host}.`;
    }
  }
  if (!MIXED_ALPHABETS.test(text)) return;
  for (const [name] of text.matchAll(DOTTED_NAME)) {
    const host = MIXED_ALPHABETS.test(name) && realHost(name);
    if (host) yield `${name} is spelt with look-alike letters. It is really ${host}.`;
  }
}

/** Ways in which the input reads differently to a person and to a machine. The texts are still raw. */
export function findDisguises({ input }: Call, action: Action): Warning[] {
  const text = [...textsIn(input)].join("\n");
  const runs = action.kind === "command" || action.kind === "fetch";
  const warnings: Warning[] = [];
  if (REORDERS_OR_SMUGGLES.test(text) || (runs && DISGUISES_A_COMMAND.test(text))) {
    warnings.push({
      severity: "serious",
      text: "Holds invisible characters that can disguise what it does.",
    });
  } else if (hasHiddenCharacters(text.replace(/\r\n/g, "\n").replace(/^\ufeff/gm, ""))) {
    warnings.push({ severity: "notable", text: "Holds invisible characters, shown here by their codes." });
  }
  const hosts = new Set<string>();
  for (const finding of lookAlikes(text)) if (hosts.add(finding).size === MAX_HOST_WARNINGS) break;
  for (const text of hosts) warnings.push({ severity: runs ? "serious" : "notable", text });
  return warnings;
}
