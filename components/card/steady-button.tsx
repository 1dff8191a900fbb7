import type { ComponentProps } from "react";
import { Button } from "@/components/ui/button";
import { useSteady } from "./use-steady";

/** For whatever decides a request. While it ignores taps it looks the same, since that is only a moment. */
export function SteadyButton({ onClick, ...rest }: ComponentProps<typeof Button>) {
  const { ref, steady } = useSteady<HTMLButtonElement>();
  return (
    <Button
      ref={ref}
      size="large"
      aria-disabled={!steady}
      // A key or a screen reader acts on the focused card, wherever that has moved to.
      onClick={(event) => (steady || event.detail === 0) && onClick?.(event)}
      {...rest}
    />
  );
}
