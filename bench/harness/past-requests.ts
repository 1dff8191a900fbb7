import { DAY_MS } from "@/core/durations";
import { decided, decidedNow, expired, progressed, traced } from "@/core/request/transitions";
import type { Stage, Step } from "@/core/wire/request";
import type { Fate } from "./seed-log";

const HABITS = [
  "git push origin HEAD",
  "npm install",
  "docker compose up -d --build && docker compose logs --tail 50 api",
  "gh pr create --fill",
  "npx prisma migrate dev",
  "rm -rf node_modules",
];
const AUTOMATIC: Stage[] = [
  "rule",
  "rule",
  "rule",
  "rule",
  "rule",
  "mode",
  "mode",
  "grant",
  "hook",
  "guardian",
];

/** Evenly spread over 0 to 1, the same in every run, and unrelated from one prime to the next. */
const draw = (count: number, prime: number) => (count * Math.sqrt(prime)) % 1;

const step = (stage: Stage, verdict: Step["verdict"]): Step => ({ stage, name: stage, verdict, ms: 0 });

/**
 * Synthetic history over so many days up to now. About one request in ten reaches a person, and half of those
 * are commands that never come again.
 */
export function spreadOver(days: number, total: number): Fate {
  const now = Date.now();
  return (fresh, count) => {
    const age = 1 - count / total;
    const createdAt = new Date(now - days * DAY_MS * (age + Math.sin(age * days) / (2 * days)));
    const arrived = { ...fresh, createdAt };
    if (draw(count, 2) > 0.04 + 0.12 * age) {
      const stage = AUTOMATIC[Math.floor(draw(count, 3) * AUTOMATIC.length)] ?? "rule";
      return decidedNow(arrived, step(stage, "allow"), createdAt);
    }

    const command = HABITS[Math.floor(draw(count, 5) ** 3 * 8 * HABITS.length)];
    const submission = command ? { ...fresh.submission, input: { command } } : fresh.submission;
    const waiting = progressed({ ...arrived, submission }, { waitingFor: "people", needsPerson: false });
    const endedAt = new Date(createdAt.getTime() + 2000 * 200 ** (draw(count, 7) ** 1.5));
    if (draw(count, 11) < 0.05) return expired(waiting, endedAt);
    const answer = step("human", draw(count, 13) < 0.1 ? "deny" : "allow");
    const opinions: Step["verdict"][] = ["allow", "deny", "ask"];
    const shadowVerdict = opinions[Math.floor(draw(count, 17) * 25)] ?? answer.verdict;
    return decided(
      traced(waiting, [answer, { ...step("guardian", "pass"), shadowVerdict }]),
      answer,
      endedAt,
    );
  };
}
