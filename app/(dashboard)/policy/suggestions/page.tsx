import { PolicyHeader } from "@/components/policy/policy-header";
import { SuggestionsView } from "@/components/policy/suggestions-view";
import { openLayer, type PolicyPageProps } from "../open-layer";

export const metadata = { title: "Suggested rules" };

export default async function SuggestionsPage(props: PolicyPageProps) {
  const { layers, scope } = await openLayer(props);
  return (
    <>
      <PolicyHeader path="/policy/suggestions" scope={scope} layers={layers} />
      <SuggestionsView scope={scope} layers={layers} />
    </>
  );
}
