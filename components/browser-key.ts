import { BROWSER_KEY_HEADER } from "@/core/browser-key";

const STORED_AS = "countersign.browser-key";

/** None is needed where the cookie goes only to holders of the host's certificate. */
export function browserKey(): string | undefined {
  if (location.protocol === "https:" && !/(^|\.)localhost$|^127\.|^\[::1\]$/.test(location.hostname)) return;
  const key = localStorage.getItem(STORED_AS) ?? crypto.getRandomValues(new Uint32Array(8)).join("-");
  localStorage.setItem(STORED_AS, key);
  return key;
}

export function apiHeaders(): HeadersInit {
  const key = browserKey();
  return { "content-type": "application/json", ...(key && { [BROWSER_KEY_HEADER]: key }) };
}
