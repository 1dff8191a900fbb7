import fc from "fast-check";
import { expect, test } from "vitest";
import { samples } from "@/e2e/support/sample-requests";
import { contentOf } from "./content";
import { examine } from "./examine";

const oddText = fc.string({
  unit: fc.constantFrom("a", "\n", "\r", "\0", "\ud800", "\u202e", "⟦", " ", "/", "$("),
});
const oddValue = fc.oneof(oddText, fc.jsonValue({ maxDepth: 2 }), fc.dictionary(oddText, oddText));

// One card that could not be made would keep a whole inbox from loading.
test.each(Object.entries(samples))(
  "%s: any value in the input makes a card with nothing hidden",
  (_kind, sample) => {
    const call = sample();
    const key = fc.constantFrom(...Object.keys(call.input), "extra");
    const property = fc.property(key, oddValue, fc.boolean(), (key, value, appends) => {
      const input = {
        ...call.input,
        [key]: appends && typeof value === "string" ? `${call.input[key]}${value}` : value,
      };
      const { blocks } = contentOf(examine({ salt: "salt", submission: { ...call, input } }), {});
      const shown = blocks.flatMap(({ label, note, lines }) => [
        label,
        note,
        ...lines.map(({ text }) => text),
      ]);
      expect(shown.join("")).not.toMatch(/\p{C}/u);
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  },
);
