const HERE = "http://here.invalid";

/** Where to go after signing in: a page of this server, whatever the address asked for. */
export function safeReturnPath(wanted: unknown): string {
  if (typeof wanted !== "string" || !URL.canParse(wanted, HERE)) return "/";
  const { origin, pathname, search, hash } = new URL(wanted, HERE);
  // `/.//host` parses to the path `//host`, which a browser would then read as another site.
  return origin === HERE && /^\/(?!\/)/.test(pathname) ? pathname + search + hash : "/";
}

/** The sign-in page, which then leads back to `next`. */
export const signInPath = (next: string): string =>
  next === "/" ? "/sign-in" : `/sign-in?${new URLSearchParams({ next })}`;
