import { abridge } from "../action/abridge";
import type { Action, Call } from "../action/action";
import type { Rules } from "../rules/compile";
import { evaluate } from "../rules/evaluate";
import type { Recall } from "../rules/judge/judgement";
import type { Ruling } from "../rules/ruling";
import type { Moment } from "../wire/submission";
import { pieceMemory } from "./piece-memory";
import { remember } from "./remember";

const MAX_REMEMBERED_BYTES = 50_000_000;

/** Stands for all calls that no rules can tell apart. */
export interface KnownCall {
  /** What `evaluate` gives, except that parts may lack their spans. */
  judge(rules: Rules, call: Call, action: Action): Ruling;
}

/** All that bears on a call but its agent, tool and input. */
interface Setting extends KnownCall {
  calls: Map<string, KnownCall>;
}

/** Agents repeat whole calls and, far more often, the pieces of their commands. Judging costs more than recognising. */
export function recogniser(): (call: Call, moment: Moment) => KnownCall {
  const settings = new Map<string, Setting>();
  let room = MAX_REMEMBERED_BYTES;

  function takeRoom(size: number): boolean {
    room -= size;
    return room > 0;
  }

  function newSetting(moment: Moment): Setting {
    const memories = new WeakMap<Rules, Recall>();
    const recallUnder = (rules: Rules) => remember(memories, rules, () => pieceMemory(takeRoom));
    return {
      calls: new Map(),
      judge: (rules, call, action) => evaluate(rules, call, action, moment, recallUnder(rules)),
    };
  }

  function find<Value>(known: Map<string, Value>, identity: unknown[], make: () => Value): Value {
    const key = JSON.stringify(identity);
    const found = known.get(key);
    if (found) return found;
    const made = make();
    if (takeRoom(key.length)) known.set(key, made);
    return made;
  }

  return ({ tool, input, session, facts = {} }, moment) => {
    const { turnId, subagent, files, ...judged } = facts;
    const { calls, judge } = find(settings, [moment, session.cwd, session.home, judged], () =>
      newSetting(moment),
    );
    return find(calls, [session.agent, tool, abridge(tool, input)], () => ({ judge }));
  };
}
