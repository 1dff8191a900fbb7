import { setTimeout as sleep } from "node:timers/promises";
import { v7 as uuid } from "uuid";
import { askAndWait } from "@/agent/client/ask";
import { Client } from "@/agent/client/client";
import { isOutage } from "@/agent/client/failure";
import type { Request } from "@/core/wire/request";
import type { Fleet } from "./fleet";
import type { Random } from "./random";

export const POLICY = { permissions: { allow: ["Bash(npm test *)"], deny: ["Bash(rm *)"] } };

/** What the callers of one request were told. */
export interface Story {
  id: string;
  command: string;
  acknowledged: boolean;
  outcome?: Request;
  answers: { decision: string; accepted: boolean; request: Request }[];
  /** Failures other than an outage or a retryable refusal. */
  errors: string[];
}

const RETRY_MS = 100;
const SESSION = { id: "faults", agent: "script", cwd: "/srv/shop" };

const PLOTS = [
  ...Array(13).fill({ program: "npm test" }),
  ...Array(2).fill({ program: "rm" }),
  ...Array(3).fill({ program: "deploy", reviewAfterMs: 0 }),
  // The reviewers race the agent's withdrawal, and then the deadline.
  { program: "deploy", reviewAfterMs: 0, withdraws: true },
  { program: "deploy", reviewAfterMs: 900, timeoutSeconds: 1 },
];

/** One request from start to end, with every caller trying again through outages until `signal` aborts. */
export function playRequest(fleet: Fleet, urls: string[], random: Random, signal: AbortSignal) {
  const { program, reviewAfterMs, withdraws, timeoutSeconds } = random.pick(PLOTS);
  const command = `${program} part-${random.below(1e6)}`;
  const story: Story = { id: uuid(), command, acknowledged: false, answers: [], errors: [] };
  const [withdrawAfterMs, firstUrl] = [random.below(100), random.below(urls.length)];
  const reviews = fleet.tokens.reviewers.map((token) => ({
    token,
    decision: random.pick(["allow", "allow", "deny", "abort"]),
    afterMs: reviewAfterMs + random.below(150),
  }));

  async function persist<Result>(token: string, turn: number, call: (client: Client) => Promise<Result>) {
    for (let attempt = turn; ; attempt++) {
      try {
        return await call(new Client({ url: urls[attempt % urls.length], token }));
      } catch (error) {
        if (!isOutage(error) || error.problem?.status === 500) throw error;
        await sleep(RETRY_MS);
        signal.throwIfAborted();
      }
    }
  }

  async function review({ token, decision, afterMs }, turn: number) {
    await sleep(afterMs);
    const path = `/requests/${story.id}/decision`;
    try {
      const request = await persist(token, turn, (client) => client.call(path, { body: { decision } }));
      story.answers.push({ decision, accepted: true, request: request as Request });
    } catch (error) {
      if (error.problem?.status !== 409) throw error;
      story.answers.push({ decision, accepted: false, request: error.problem.request });
    }
  }

  async function play() {
    const note = (error: Error) => void story.errors.push(error.message);
    const withdrawal = new AbortController();
    let reviewing: Promise<unknown> | undefined;
    function onPending() {
      story.acknowledged = true;
      reviewing ??= Promise.all(reviews.map((one, turn) => review(one, turn).catch(note)));
      if (withdraws) setTimeout(() => withdrawal.abort(), withdrawAfterMs);
    }
    const question = { id: story.id, session: SESSION, tool: "Bash", input: { command }, timeoutSeconds };
    const options = { onPending, signal: AbortSignal.any([withdrawal.signal, signal]) };
    await persist(fleet.tokens.agent, firstUrl, (client) => askAndWait(client, question, options)).then(
      (outcome) => {
        story.acknowledged = true;
        // An outcome that only came of giving up was lost.
        if (!signal.aborted) story.outcome = outcome;
      },
      note,
    );
    await reviewing;
  }

  return { story, finished: play() };
}
