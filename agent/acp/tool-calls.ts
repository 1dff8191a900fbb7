import { EventEmitter, once } from "node:events";
import { fieldsOf } from "@/core/action/tools/input";
import type { JsonObject } from "@/core/wire/text";

const isGiven = ([, value]: [string, unknown]) =>
  value !== null && value !== undefined && !(typeof value === "object" && Object.keys(value).length === 0);

const given = (fields: JsonObject) => Object.fromEntries(Object.entries(fields).filter(isGiven));

export const isOver = ({ status }: JsonObject) => status === "completed" || status === "failed";

/** One session's unfinished tool calls. A permission request may carry no more than a call's id. */
export class ToolCalls {
  private readonly calls = new Map<unknown, JsonObject>();
  private readonly updates = new EventEmitter().setMaxListeners(0);

  note(update: JsonObject): void {
    const earlier = update.sessionUpdate === "tool_call" ? {} : this.calls.get(update.toolCallId);
    if (isOver(update)) this.calls.delete(update.toolCallId);
    else this.calls.set(update.toolCallId, { ...earlier, ...given(update) });
    this.updates.emit("update");
  }

  /** Resolves when the call is reported as in progress, or after `patienceMs`. */
  async untilStarted(id: unknown, patienceMs: number): Promise<void> {
    const signal = AbortSignal.timeout(patienceMs);
    while (this.calls.get(id)?.status === "pending" && !signal.aborted) {
      await once(this.updates, "update", { signal }).catch(() => {});
    }
  }

  /** All that is known of the call that a permission request names. */
  complete(asked: JsonObject): JsonObject {
    const announced = this.calls.get(asked.toolCallId) ?? {};
    const call = { ...announced, ...given(asked) };
    // A request about one side of a call, such as its folder, still lets the whole call run.
    if (asked.kind === "other" && announced.rawInput && announced.kind !== "other") return announced;
    const inputs = [announced.rawInput, asked.rawInput].filter((input) => input !== undefined);
    const areObjects = inputs.every((input) => typeof input === "object" && !Array.isArray(input));
    if (inputs.length < 2 || !areObjects) return call;
    return { ...call, rawInput: { ...fieldsOf(announced.rawInput), ...fieldsOf(asked.rawInput) } };
  }

  forgetAll(): void {
    this.calls.clear();
  }
}
