import fc from "fast-check";

const { FUZZ_SEED = "1", FUZZ_TIMES = "1" } = process.env;

/** Checks a property quickly and repeatably. `FUZZ_TIMES=100 FUZZ_SEED=7` makes a long run of other cases. */
export const fuzz = (property, runs) =>
  fc.assert(property, { seed: Number(FUZZ_SEED), numRuns: runs * Number(FUZZ_TIMES) });

const oddPiece = fc.constantFrom(
  ..."$(){}[]<>|&;:,'\"`\\/\n\r\t #*?~=!%@-+.0a\0",
  ...["\r\n", "\ud800", "\u202e", "\u2028", "\ufeff", "⟦", "😀", "İ", "..", "://", "-1", "1e999"],
  ...[
    "__proto__",
    "constructor",
    "null",
    "<<E\n",
    "*** ",
    "&a ",
    "*a",
    "!!binary ",
    "secretlint-disable-line",
  ],
);

const edit = fc.tuple(fc.nat(), fc.constantFrom(0, 0, 1, 3, 20), fc.option(oddPiece, { freq: 3 }), fc.nat());
const edits = fc.array(edit, { minLength: 1, maxLength: 4 });

/** Replaces a stretch with an odd piece, or with a stretch from elsewhere in the text. */
const applyEdits = (text, changes) =>
  changes.reduce((edited, [position, removed, piece, source]) => {
    const [at, from] = [position % (edited.length + 1), source % (edited.length + 1)];
    return (
      edited.slice(0, at) + (piece ?? edited.slice(from, from + (source % 12))) + edited.slice(at + removed)
    );
  }, text);

/** One of the texts, slightly damaged. */
export const mangled = (texts) =>
  fc.tuple(fc.constantFrom(...texts), edits).map(([text, changes]) => applyEdits(text, changes));

const placesIn = (value) =>
  typeof value === "object" && value !== null
    ? Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])])
    : [];

const otherValue = fc.oneof(
  fc.constantFrom(undefined, null, "", 0, true, [], {}),
  fc.jsonValue({ maxDepth: 2 }),
);

/** One of the JSON values, with a few of its texts damaged and its members replaced or dropped. */
export const mangledJson = (values) =>
  fc
    .tuple(
      fc.constantFrom(...values),
      fc.array(fc.tuple(fc.nat(), fc.option(edits, { freq: 3 }), otherValue), { minLength: 1, maxLength: 3 }),
    )
    .map(([value, changes]) => {
      let json = JSON.stringify(value);
      for (const [position, textEdits, other] of changes) {
        const copy = JSON.parse(json);
        const places = placesIn(copy);
        const [owner, key] = places[position % places.length] ?? [{}, ""];
        owner[key] = textEdits && typeof owner[key] === "string" ? applyEdits(owner[key], textEdits) : other;
        json = JSON.stringify(copy);
      }
      return JSON.parse(json);
    });
