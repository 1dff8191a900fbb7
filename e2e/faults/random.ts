import { hash } from "node:crypto";

export type Random = ReturnType<typeof randomFor>;

/** Each request and fault draws from a stream of its own, so that timing cannot change what a seed means. */
export function randomFor(...name: (string | number)[]) {
  let draws = 0;
  const below = (limit: number) => hash("sha256", `${name} ${draws++}`, "buffer").readUInt32BE() % limit;
  return { below, pick: <Item>(items: readonly Item[]) => items[below(items.length)] };
}
