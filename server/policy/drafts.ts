import { authorise } from "@/core/access";
import { binds } from "@/core/policy/scope";
import type { Ruling } from "@/core/rules/ruling";
import type { Checked, Scope, Trial } from "@/core/wire/policy";
import type { Person } from "@/core/wire/principal";
import { offload } from "@/server/offload/offload";
import type { Service } from "@/server/service";
import { loadPolicy } from "./load";
import { checkReviews } from "./reviews";
import { layersAt, savedLayer, withDraft } from "./rules";
import { findScope } from "./scope";
import { policyOrRefuse, readPolicy } from "./store";

const TRIAL_PLACE = { cwd: "/home/dev/project", home: "/home/dev" };

/** Only those who can save have drafts, so nobody else can make the server parse one. */
export async function candidateText(service: Service, person: Person, scope: Scope, draft?: string) {
  if (draft === undefined) return (await readPolicy(service, scope)).text;
  authorise(person, "administer");
  return draft;
}

/** What saving would refuse, and what its author should know. */
export async function checkDraft(service: Service, scope: Scope, text: string): Promise<Checked> {
  const parsed = await loadPolicy(text);
  if (!parsed.ok) return { errors: parsed.errors, warnings: [], hooks: [], machines: [] };
  const { policy } = parsed;
  const others = (await layersAt(service, scope)).filter(({ kind }) => kind !== scope.layer);
  const reviews = await checkReviews(service, scope, { text, policy }, await savedLayer(service, scope));
  return {
    errors: reviews.errors,
    warnings: [...reviews.warnings, ...(await offload("findWarnings", text, others))],
    hooks: policy.hooks ?? [],
    machines: [
      ...new Set(withDraft(others, scope.layer, policy).flatMap((layer) => layer.policy.machines ?? [])),
    ],
  };
}

/** Judges a made-up call under a draft and the other layers, as if the agent had asked. */
export async function tryCall(service: Service, person: Person, scope: Scope, trial: Trial): Promise<Ruling> {
  const place = trial.from ? await findScope(service, person, trial.from) : scope;
  const policy = policyOrRefuse(await loadPolicy(await candidateText(service, person, scope, trial.text)));
  const saved = await layersAt(service, place);
  const layers =
    trial.text !== undefined && binds(scope, place) ? withDraft(saved, scope.layer, policy) : saved;
  const call = { tool: trial.tool, input: trial.input, session: { agent: trial.agent, ...TRIAL_PLACE } };
  return offload("rulingOnDraft", layers, trial.machine, call);
}
