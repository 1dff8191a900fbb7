import { setTimeout as sleep } from "node:timers/promises";
import { v7 as uuid } from "uuid";
import { abridge } from "@/core/action/abridge";
import { callsForPerson } from "@/core/request/precedence";
import type { Request, WithdrawalCause } from "@/core/wire/request";
import type { SessionEvent } from "@/core/wire/session-events";
import type { Session, Submission } from "@/core/wire/submission";
import type { Answer } from "../adapter";
import { Client } from "../client/client";
import { isOutage } from "../client/failure";
import { readRequest } from "../client/replies";
import { cacheNameFor, RuleCache } from "../hook/rule-cache";
import { withdrawThroughOutage } from "../hook/withdrawal";
import type { Connection } from "../machine/connection";

/** Longer than a hook waits: only calls that would have prompted anyway are kept waiting. */
const SILENCE_MS = 8000;
const RULES_FRESH_MS = 5000;
const AUTOMATION_POLL_MS = 500;
/** A request says only that there is a pause. In an outage either kind refuses. */
const A_PAUSE = { refuses: true, pausedBy: "The team" };

/** The server as the proxy sees it. */
export class Team {
  readonly client: Client;
  private readonly cacheName: string;
  private readonly refreshedAt = new Map<string | undefined, number>();
  private readonly open = new Set<string>();
  private readonly pausedSessions = new Set<string>();
  private reporting: Promise<unknown> = Promise.resolve();

  /** `onOpenRequests` hears which requests may be waiting on the server, whenever that changes. */
  constructor(
    private readonly connection: Connection,
    private readonly onOpenRequests: (ids: string[]) => void,
  ) {
    this.client = new Client(connection, { silenceMs: SILENCE_MS });
    this.cacheName = cacheNameFor(connection);
  }

  /** In order, and without keeping anyone waiting. A report that fails is dropped. */
  report({ id, ...session }: Session, event: SessionEvent): void {
    this.reporting = this.reporting
      .then(() => this.client.report(id, { session, events: [event] }))
      .then(() => this.keepRulesFresh(session.repository))
      .catch(() => {});
  }

  untilReported(): Promise<unknown> {
    return this.reporting;
  }

  private async keepRulesFresh(repository: string | undefined): Promise<void> {
    if (Date.now() - (this.refreshedAt.get(repository) ?? 0) < RULES_FRESH_MS) return;
    await new RuleCache(this.cacheName, repository).refresh(this.client);
    this.refreshedAt.set(repository, Date.now());
  }

  async submit(submission: Submission): Promise<Request> {
    try {
      const request = await this.client.submit(submission);
      this.notePause(request);
      if (request.status === "pending") this.track(submission.id);
      return request;
    } catch (error) {
      if (isOutage(error) && error.mayHaveArrived) this.abandon(submission.id, "cancelled");
      throw error;
    }
  }

  async outcomeOf(submission: Submission, signal: AbortSignal): Promise<Request> {
    const request = await this.client.outcomeOf(submission, signal);
    this.untrack(submission.id);
    return request;
  }

  /** Withdraws a request, now or when the server is back. */
  abandon(id: string, cause: WithdrawalCause): void {
    this.track(id);
    void withdrawThroughOutage(() => this.connection, id, cause).then(() => this.untrack(id));
  }

  /** Waits for the hooks and the guardian, which may still deny. True if nothing then asks for a reviewer. */
  async isOpenToAnyone(request: Request, signal: AbortSignal): Promise<boolean> {
    let latest = request;
    while (latest.waitingFor === "automation") {
      await sleep(AUTOMATION_POLL_MS, undefined, { signal });
      latest = await this.client
        .call(`/requests/${request.id}`)
        .then((reply) => readRequest(reply, request.id))
        .catch(() => latest);
    }
    return latest.status === "pending" && !latest.trace.some(callsForPerson);
  }

  /** False if a rule or a pause has come into force since the call was asked about. */
  async stillPasses(submission: Submission): Promise<boolean> {
    const input = abridge(submission.tool, submission.input);
    const facts = { ...submission.facts, files: undefined, abridged: true };
    return (await this.client.gate({ ...submission, id: uuid(), input, facts })).verdict === "pass";
  }

  async answerOffline(submission: Submission, cause: string): Promise<Answer> {
    const { answerOffline } = await import("../hook/offline");
    const read = () => (this.pausedSessions.has(submission.session.id) ? A_PAUSE : undefined);
    const context = {
      adapter: { name: this.cacheName },
      link: { connection: this.connection },
      memory: { pause: { read } },
    };
    return answerOffline(context, submission, "asking", cause);
  }

  private notePause({ session, trace: [ruling] }: Request): void {
    if (ruling?.stage === "mode" && ruling.name === "paused") this.pausedSessions.add(session.id);
    // A deny rule comes before a pause, and so says nothing about one.
    else if (ruling?.verdict !== "deny") this.pausedSessions.delete(session.id);
  }

  private track(id: string): void {
    this.onOpenRequests([...this.open.add(id)]);
  }

  private untrack(id: string): void {
    this.open.delete(id);
    this.onOpenRequests([...this.open]);
  }
}
