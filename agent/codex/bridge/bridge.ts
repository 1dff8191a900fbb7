import type { Request, WithdrawalCause } from "@/core/wire/request";
import type { Client } from "../../client/client";
import type { AppServer, Incoming } from "../app-server";
import type { Prompt, PromptParams } from "./prompt";
import { readPrompt } from "./read-prompt";
import { outcomeOf, submissionOf } from "./relay";
import { type Item, Threads } from "./threads";

interface News extends PromptParams {
  status?: { type: string };
  item?: Item;
  requestId?: Incoming["id"];
  turn?: { status: string };
}

/** Puts Codex's prompts to Countersign, and answers those that the terminal has not answered first. */
export class Bridge {
  readonly threads: Threads;
  private readonly open = new Map<Incoming["id"], { threadId: string; waiting: AbortController }>();

  constructor(
    private readonly codex: Pick<AppServer, "call" | "reply">,
    private readonly client: Client,
  ) {
    this.threads = new Threads(codex);
  }

  /** A failure is met with silence: an error reply would reject the request for the terminal too. */
  async receive({ id, method, params }: Incoming): Promise<void> {
    try {
      if (id === undefined) await this.note(method, params as News);
      else if (!this.open.has(id)) await this.relay(id, method, params as PromptParams);
    } catch {}
  }

  withdrawAll(cause: WithdrawalCause): void {
    for (const { waiting } of this.open.values()) waiting.abort(cause);
  }

  private async note(method: string, { threadId, status, item, requestId, turn }: News): Promise<void> {
    if (method === "item/started" && item) this.threads.noteItem(threadId, item);
    else if (method === "thread/status/changed" && status?.type === "active")
      await this.threads.join(threadId);
    else if (method === "serverRequest/resolved") this.close(requestId, "answered-in-terminal");
    else if (
      method === "thread/status/changed" ||
      (method === "turn/completed" && turn?.status === "interrupted")
    ) {
      for (const [id, open] of this.open) if (open.threadId === threadId) this.close(id, "interrupted");
      if (status) this.threads.leave(threadId);
    }
  }

  private close(id: Incoming["id"], cause: WithdrawalCause): void {
    this.open.get(id)?.waiting.abort(cause);
    this.open.delete(id);
  }

  private async relay(id: number | string, method: string, params: PromptParams): Promise<void> {
    const { threadId, turnId, itemId } = params;
    const waiting = new AbortController();
    const { signal } = waiting;
    this.open.set(id, { threadId, waiting });
    const prompt = await readPrompt(method, params, () => this.threads.changesOf(threadId, itemId));
    const thread = prompt && (await this.threads.join(threadId));
    if (!prompt || !thread || signal.aborted) return;

    const request = await outcomeOf(this.client, submissionOf(prompt, thread, turnId ?? undefined), signal);
    const reply = request && !signal.aborted && (await this.replyTo(prompt, params, request));
    if (reply && !signal.aborted) this.codex.reply(id, reply);
  }

  private async replyTo(
    prompt: Prompt,
    { threadId, turnId }: PromptParams,
    { status, message, updatedInput }: Request,
  ): Promise<object | undefined> {
    // Codex's own reviewer now takes the turn's prompts, and must not allow what nobody was asked about.
    if (updatedInput?.strictAutoReview) this.threads.handBack(threadId);
    if (status === "allowed") return prompt.accept(updatedInput);
    if (status === "withdrawn") return undefined;
    if (status === "aborted") {
      if (prompt.cancel) return prompt.cancel;
      await this.codex.call("turn/interrupt", { threadId, turnId }).catch(() => {});
      return prompt.decline;
    }
    // A refusal carries no reason, so that goes first. The prefix keeps it from passing for the user's words.
    const input = [{ type: "text", text: `Countersign: ${message}` }];
    if (message)
      await this.codex.call("turn/steer", { threadId, expectedTurnId: turnId, input }).catch(() => {});
    return prompt.decline;
  }
}
