import { loadExecpolicy } from "../execpolicy/load";
import { RuleSyntaxError } from "../rules/target";
import { isJsonObject } from "../wire/text";
import { newRules } from "./add-rules";
import { cleanText } from "./document";
import { type EditedPolicy, editPolicyText } from "./edit-text";
import { checkPolicy, parseValue, refusal } from "./parse";
import { MAX_POLICY_LENGTH, Mode } from "./schema";

/** The merged policy, and the keys of the file that were left out. Errors' lines are those of the imported file. */
export type Imported =
  (Extract<EditedPolicy, { ok: true }> & { ignored: string[] }) | Extract<EditedPolicy, { ok: false }>;

const VERDICTS = ["deny", "ask", "allow"] as const;

function withIgnored(edited: EditedPolicy, ignored: string[]): Imported {
  if (edited.ok) return { ...edited, ignored };
  return {
    ok: false,
    errors: edited.errors.map(({ path, message }) => ({
      path,
      message: `in the policy being added to: ${message}`,
    })),
  };
}

/** Merges a Claude Code `settings.json` into a policy's text. Its mode is taken only if the policy states none. */
export function importClaudeSettings(policyText: string, settingsText: string): Imported {
  const parsed = parseValue(settingsText);
  if (!parsed.ok) return parsed;
  const { value, document } = parsed;
  if (!isJsonObject(value)) return refusal("a settings file must hold a JSON object");
  const { permissions = {}, ...otherKeys } = value;
  if (!isJsonObject(permissions))
    return refusal("permissions must be an object", document.lineOf(["permissions"]));
  const { allow, ask, deny, defaultMode, ...otherPermissions } = permissions;
  const checked = checkPolicy({ permissions: { allow, ask, deny } });
  if (!checked.ok) {
    return {
      ok: false,
      errors: checked.errors.map((error) => ({ ...error, line: document.lineOf(error.path.split(".")) })),
    };
  }
  const ignored = [
    ...Object.keys(otherKeys),
    ...Object.keys(otherPermissions).map((key) => `permissions.${key}`),
  ];
  const edited = editPolicyText(policyText, (policy) => {
    const mode = policy.mode ?? Mode.safeParse(defaultMode).data;
    if (defaultMode !== undefined && defaultMode !== mode) ignored.push("permissions.defaultMode");
    const rules = VERDICTS.map((verdict) =>
      newRules(policy, verdict, checked.policy.permissions?.[verdict] ?? []),
    );
    return mode && !policy.mode ? [{ path: ["mode"], value: mode }, ...rules] : rules;
  });
  return withIgnored(edited, ignored);
}

/** Appends a Codex `.rules` file to a policy's `execpolicy`, unless that has it already. */
export function importCodexRules(policyText: string, rulesText: string): Imported {
  if (rulesText.length > MAX_POLICY_LENGTH) return refusal(`longer than ${MAX_POLICY_LENGTH} characters`);
  const rules = cleanText(rulesText).trimEnd().replace(/^\n+/, "");
  try {
    loadExecpolicy(cleanText(rulesText));
  } catch (error) {
    if (error instanceof RuleSyntaxError) return refusal(error.message, error.line);
    throw error;
  }
  const edited = editPolicyText(policyText, ({ execpolicy = "" }) => {
    if (rules === "" || `\n${execpolicy}\n`.includes(`\n${rules}\n`)) return [];
    return [
      { path: ["execpolicy"], value: `${[execpolicy.trimEnd(), rules].filter(Boolean).join("\n\n")}\n` },
    ];
  });
  return withIgnored(edited, []);
}
