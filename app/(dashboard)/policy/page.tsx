import { keyOf } from "@/components/policy/address";
import { PolicyHeader } from "@/components/policy/policy-header";
import { Workbench } from "@/components/policy/workbench";
import { openLayer, type PolicyPageProps } from "./open-layer";

export const metadata = { title: "Policy" };

export default async function PolicyPage(props: PolicyPageProps) {
  const { layers, latest, scope } = await openLayer(props);
  return (
    <>
      <PolicyHeader path="/policy" scope={scope} layers={layers} />
      <Workbench key={keyOf(scope)} saved={latest} layers={layers} />
    </>
  );
}
