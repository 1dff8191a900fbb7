import fc from "fast-check";
import { expect, test } from "vitest";
import { fuzz, mangled, mangledJson } from "../testing/fuzz";
import { readHookAnswer } from "./protocol";

const ANSWERS = [
  { behavior: "allow" },
  { behavior: "allow", updatedInput: { command: "other" } },
  { behavior: "deny", message: "allow", interrupt: true },
].map((decision) => ({
  continue: true,
  hookSpecificOutput: { hookEventName: "PermissionRequest", decision },
}));

test("a damaged answer allows only if it still says so, of the call as it is", () => {
  const asText = (answer) => JSON.stringify(answer);
  const property = fc.property(
    fc.oneof(mangled(ANSWERS.map(asText)), mangledJson(ANSWERS).map(asText)),
    (text) => {
      if (readHookAnswer(text, () => false).verdict !== "allow") return;
      const answer = JSON.parse(text);
      expect(answer.continue).not.toBe(false);
      expect(answer.hookSpecificOutput.decision.behavior).toBe("allow");
      expect(answer.hookSpecificOutput.decision.updatedInput).toBeUndefined();
    },
  );
  fuzz(property, 1000);
});
