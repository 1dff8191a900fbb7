import { Problem } from "../problem";
import type { Call } from "./action";
import { familyOf } from "./families";

/** A call that is no longer than this as JSON needs no check. */
export const MAX_COSTLY = 100_000;

const pastLimit = (what: string, unit: string) =>
  new Problem("too-large", `${what} has more than the limit of ${MAX_COSTLY.toLocaleString("en")} ${unit}.`);

/** Refuses the two inputs whose parsing costs many times what reading them does. No tool could use either. */
export function refuseCostlyInput({ tool, input }: Pick<Call, "tool" | "input">): void {
  const family = familyOf(tool);
  const words = input.command ?? input.cmd;
  if (
    family === "command" &&
    Array.isArray(words) &&
    words
      .filter((word) => typeof word === "string")
      .join()
      .split("'", MAX_COSTLY + 2).length >
      MAX_COSTLY + 1
  )
    throw pastLimit("The command's list of words", "apostrophes");
  // Codex names an address in the description of a command that wants the network.
  const address = family === "fetch" ? input.url : family === "command" && input.description;
  if (typeof address === "string" && address.length > MAX_COSTLY)
    throw pastLimit(family === "fetch" ? "The address" : "The command's description", "characters");
}
