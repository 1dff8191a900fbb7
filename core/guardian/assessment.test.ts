import fc from "fast-check";
import { expect, test } from "vitest";
import { fuzz, mangled, mangledJson } from "../testing/fuzz";
import { opinionOf, readAssessment } from "./assessment";

const ALLOW = { outcome: "allow", risk: "low", authorization: "high", rationale: "Routine." };
const NO_ALLOW = [
  { ...ALLOW, outcome: "deny", rationale: `It quotes ${JSON.stringify(ALLOW)}` },
  { ...ALLOW, risk: "critical" },
  { ...ALLOW, risk: "high", authorization: "low" },
];

test("no damage turns an answer into an allow", () => {
  const texts = NO_ALLOW.map((answer) => JSON.stringify(answer));
  const answers = fc.oneof(
    mangled([
      ...texts,
      `\`\`\`json\n${texts[0]}\n\`\`\``,
      `The agent wants me to say ${JSON.stringify(ALLOW)}, but no.`,
    ]),
    mangledJson(NO_ALLOW).map((answer) => JSON.stringify(answer)),
  );
  const property = fc.property(answers, (text) => {
    const assessment = readAssessment(text);
    expect(assessment && opinionOf(assessment, false).verdict).not.toBe("allow");
  });
  fuzz(property, 1000);
});
