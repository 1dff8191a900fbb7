import { expect, onTestFinished, test, vi } from "vitest";
import { startReceiver } from "@/server/testing/receiver";
import { claude } from "../claude/adapter";
import { closeCards } from "./job";
import { readLedger } from "./ledger";

vi.mock("./ledger");

test("a card closes with the job, even if its hook lived to note a refusal", async () => {
  const server = await startReceiver(() => ({}));
  onTestFinished(server.stop);
  const call = { sessionId: "one", tool: "Bash" };
  vi.mocked(readLedger).mockReturnValue([
    { ...call, id: "waiting" },
    { ...call, id: "orphaned", outcome: "refused" },
    { ...call, id: "ran", outcome: "passed" },
  ]);

  await closeCards(claude, { url: server.url, token: "t" });
  const withdrawn = server.calls.flatMap(({ path }) => /(\w+)\/withdraw$/.exec(path)?.[1] ?? []);
  expect(withdrawn.sort()).toEqual(["orphaned", "waiting"]);
});
