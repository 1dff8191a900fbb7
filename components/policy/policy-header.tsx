import { ButtonLink } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page-header";
import type { Layers, Scope } from "@/core/wire/policy";
import { scoped } from "./address";
import { LayerPicker } from "./layer-picker";

const tabs = [
  { label: "Rules", path: "/policy" },
  { label: "Suggestions", path: "/policy/suggestions" },
  { label: "Versions", path: "/policy/history" },
  { label: "Observed", path: "/policy/observed" },
];

interface Props {
  path: string;
  scope: Scope;
  /** Left out on a tab that is about every layer. */
  layers?: Layers;
}

export function PolicyHeader({ path, scope, layers }: Props) {
  return (
    <>
      <PageHeader
        title="Policy"
        actions={layers && <LayerPicker path={path} scope={scope} layers={layers} />}
      />
      <nav aria-label="Policy" className="mb-3 flex flex-wrap gap-1">
        {tabs.map((tab) => (
          <ButtonLink
            key={tab.path}
            href={scoped(tab.path, scope)}
            size="small"
            variant={tab.path === path ? "secondary" : "quiet"}
            aria-current={tab.path === path ? "page" : undefined}
          >
            {tab.label}
          </ButtonLink>
        ))}
      </nav>
    </>
  );
}
