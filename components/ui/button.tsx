import { clsx } from "clsx";
import Link from "next/link";
import type { ComponentProps } from "react";

const variants = {
  primary: "bg-ink text-canvas hover:bg-ink/85",
  secondary: "border border-edge bg-surface hover:bg-sunken",
  danger: "bg-danger text-canvas hover:bg-danger/90",
  caution: "border border-danger bg-surface text-danger hover:bg-danger-soft",
  quiet: "text-muted hover:bg-line/60 hover:text-ink",
};

const sizes = {
  small: "min-h-9 px-2.5 text-[13px] md:min-h-8",
  medium: "min-h-11 px-4 md:min-h-9",
  large: "min-h-12 px-5 text-[15px] md:min-h-10 md:text-sm",
};

interface Look {
  variant?: keyof typeof variants;
  size?: keyof typeof sizes;
  className?: string;
}

export const buttonClass = ({ variant = "secondary", size = "medium", className }: Look = {}) =>
  clsx(
    "inline-flex items-center justify-center gap-1.5 rounded-lg font-medium whitespace-nowrap select-none",
    "disabled:opacity-50 [&>svg]:size-4 [&>svg]:shrink-0",
    variants[variant],
    sizes[size],
    className,
  );

export function Button({ variant, size, className, ...rest }: Look & ComponentProps<"button">) {
  return <button type="button" className={buttonClass({ variant, size, className })} {...rest} />;
}

export function ButtonLink({ variant, size, className, ...rest }: Look & ComponentProps<typeof Link>) {
  return <Link prefetch={false} className={buttonClass({ variant, size, className })} {...rest} />;
}
