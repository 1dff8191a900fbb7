import type { ReactNode } from "react";
import { Shell } from "@/components/shell/shell";
import { apiFromPage, visitor } from "../api-from-page";

export default async function DashboardLayout({ children }: { children: ReactNode }) {
  const [person, { waiting }] = await Promise.all([
    visitor(),
    apiFromPage<{ waiting: number }>("/inbox/count"),
  ]);
  return (
    <Shell person={person} waiting={waiting}>
      {children}
    </Shell>
  );
}
