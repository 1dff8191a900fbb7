import type { ReactNode } from "react";
import { Shell } from "@/components/shell/shell";
import { visitor } from "../api-from-page";

export default async function DashboardLayout({ children }: { children: ReactNode }) {
  return <Shell person={await visitor()}>{children}</Shell>;
}
