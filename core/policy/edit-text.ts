import { applyEdits, modify } from "jsonc-parser";
import { isMap, isScalar, isSeq, Scalar } from "yaml";
import { cleanText, isJson, readDocument } from "./document";
import { type PolicyError, parsePolicy } from "./parse";
import type { Policy } from "./schema";

export type EditedPolicy = { ok: true; text: string; policy: Policy } | { ok: false; errors: PolicyError[] };

/** A list is appended to the one at `path`. A text replaces what is there. */
export interface Addition {
  path: string[];
  value: string | string[];
}

function addToJson(text: string, { path, value }: Addition, existing: unknown): string {
  const edit = (source: string, at: (string | number)[], item: unknown) =>
    applyEdits(source, modify(source, at, item, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
  // Each insertion reads the text again, so a long list is written in one go.
  if (!Array.isArray(value) || !Array.isArray(existing)) return edit(text, path, value);
  if (value.length > 20) return edit(text, path, [...existing, ...value]);
  return value.reduce((source, item) => edit(source, [...path, -1], item), text);
}

function addToYaml(text: string, { path, value }: Addition): string {
  const { yaml } = readDocument(text);
  // A key with nothing under it holds null, and any comments below it.
  const fill = (at: string[], empty: unknown) => {
    const node = yaml.createNode(empty);
    const old = at.length === 0 ? yaml.contents : yaml.getIn(at, true);
    if (isScalar(old))
      node.commentBefore = [old.commentBefore, old.comment].filter(Boolean).join("\n") || undefined;
    if (at.length === 0) yaml.contents = node;
    else yaml.setIn(at, node);
  };
  for (const length of path.keys()) {
    if (!isMap(yaml.getIn(path.slice(0, length), true))) fill(path.slice(0, length), {});
  }
  if (Array.isArray(value)) {
    const existing = yaml.getIn(path, true);
    if (!isSeq(existing)) fill(path, yaml.toJS()[path[0] ?? ""]?.[path[1] ?? ""] ?? []);
    else if (existing.items.length === 0) existing.flow = false;
    for (const item of value) yaml.addIn(path, yaml.createNode(item));
  } else {
    yaml.setIn(path, value);
    const node = yaml.getIn(path, true);
    if (isScalar(node) && value.includes("\n")) node.type = Scalar.BLOCK_LITERAL;
  }
  return yaml.toString({ lineWidth: 0, flowCollectionPadding: false });
}

/** Changes a valid policy's text, keeping its comments and its format, and checks the result. */
export function editPolicyText(text: string, additionsFor: (policy: Policy) => Addition[]): EditedPolicy {
  const before = parsePolicy(text);
  if (!before.ok) return before;
  let edited = cleanText(text).trim() === "{}" ? "" : cleanText(text);
  for (const addition of additionsFor(before.policy)) {
    if (addition.value.length === 0) continue;
    const existing = addition.path.reduce<unknown>(
      (value, key) => Reflect.get(Object(value), key),
      before.policy,
    );
    edited = isJson(edited) ? addToJson(edited, addition, existing) : addToYaml(edited, addition);
  }
  const after = parsePolicy(edited);
  return after.ok ? { ok: true, text: edited, policy: after.policy } : after;
}
