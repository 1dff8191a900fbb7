import type { ReactNode } from "react";
import { Logo } from "./logo";

interface Props {
  title: string;
  description?: ReactNode;
  children?: ReactNode;
}

/** A narrow page outside the shell, for one task such as signing in. */
export function SoloPage({ title, description, children }: Props) {
  return (
    <main className="mx-auto flex min-h-dvh max-w-sm flex-col justify-center gap-6 px-5 pt-10 pb-24">
      <Logo />
      <header>
        <h1 className="text-2xl font-semibold tracking-tight">{title}</h1>
        {description && <p className="mt-2 text-muted">{description}</p>}
      </header>
      {children}
    </main>
  );
}
