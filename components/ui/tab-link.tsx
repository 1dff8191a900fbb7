import type { ComponentProps } from "react";
import { ButtonLink } from "./button";

export function TabLink({ current, ...rest }: { current: boolean } & ComponentProps<typeof ButtonLink>) {
  return (
    <ButtonLink
      size="small"
      variant={current ? "secondary" : "quiet"}
      aria-current={current ? "page" : undefined}
      {...rest}
    />
  );
}
