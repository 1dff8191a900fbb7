import { FILE_PROGRAMS } from "../file-programs";
import { isOption, type Word } from "../word";
import type { Launch } from "./launcher";
import { unwrap } from "./unwrap";
import { WRAPPERS, type Wrapper } from "./wrappers";

/** Programs that are wrappers only with some subcommand, as in `npm exec`. */
export const RUNNERS = new Set(
  [...WRAPPERS.keys()].flatMap((name) => (name.includes(" ") ? name.split(" ", 1) : [])),
);

/** These run an installed program that is named in place of a subcommand. */
const RUNS_BY_NAME = /^(?:pnpm|yarn|bun)$/;
/** Their own subcommands, which are no such program. */
const isOwnSubcommand = (name: string) =>
  FILE_PROGRAMS.has(name) || WRAPPERS.has(name) || /^(?:set|init|patch)$/.test(name);

const TAKES_A_VALUE = /^(?:-[CF]|--(?:filter|dir|directory|cwd|prefix|project))$/;

/** Where the subcommand may be, since any other option before it may take a value too. */
function subcommandPlaces(args: Word[]): number[] {
  const places: number[] = [];
  for (const [index, word] of args.entries()) {
    const before = args[index - 1];
    if (isOption(word) || TAKES_A_VALUE.test(before?.value ?? "")) continue;
    places.push(index);
    if (!before || !isOption(before) || before.value.includes("=") || places.length > 3) break;
  }
  return places;
}

export function runnerLaunch(name: string, args: Word[]): Launch {
  const places = subcommandPlaces(args);
  for (const place of places) {
    const wrapper: Wrapper | undefined = WRAPPERS.get(`${name} ${args[place]?.value}`);
    if (wrapper) return unwrap(wrapper, args.slice(place + 1));
  }
  if (!RUNS_BY_NAME.test(name)) return {};
  const named = places.map((place) =>
    args.slice(name !== "pnpm" && args[place]?.value === "run" ? place + 1 : place),
  );
  return {
    commands: named.filter(
      ([first]) =>
        first?.kind === "literal" && /^\w[\w-]*$/.test(first.value) && !isOwnSubcommand(first.value),
    ),
  };
}
