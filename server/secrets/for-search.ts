import { hash } from "node:crypto";
import { folded } from "@/core/audit/search-text";
import { findSecrets } from "./find";
import { maskSecrets } from "./mask";

/** Only the whole of a secret gives this tag, so a search cannot spell one out piece by piece. */
export const secretTag = (secret: string): string => `secret:${hash("sha256", folded(secret))}`;

/** Each text as the search index holds it, with a tag for each secret that was taken out. */
export const maskedForSearch = (texts: string[]): { text: string; tags: string[] }[] =>
  texts.map((text) => {
    const secrets = findSecrets(text);
    const tags = new Set(secrets.map(({ start, end }) => secretTag(text.slice(start, end))));
    return { text: folded(maskSecrets(text, secrets)), tags: [...tags] };
  });
