import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { SoloPage } from "./solo-page";

interface Props {
  title: string;
  action?: ReactNode;
  children: ReactNode;
}

export function DeadEnd({ title, action, children }: Props) {
  return (
    <SoloPage title={title} description={children}>
      <div className="flex gap-2">
        {action}
        <ButtonLink href="/">Go to the inbox</ButtonLink>
      </div>
    </SoloPage>
  );
}
