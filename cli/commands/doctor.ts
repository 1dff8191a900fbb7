import { adapterNamed, adapters } from "@/agent/adapters";
import { readConnection } from "@/agent/machine/connection";
import { examine } from "@/agent/setup/doctor";

export async function doctor(names: string[]): Promise<void> {
  const chosen =
    names.length > 0 ? names.map(adapterNamed) : adapters.filter(({ name }) => readConnection(name));
  if (chosen.length === 0) throw new Error("No agent is connected. Run `countersign connect --url URL`.");
  for (const adapter of chosen) {
    console.log(adapter.title);
    for (const { level, text } of await examine(adapter, process.cwd())) {
      console.log(`  ${level.padEnd(8)} ${text}`);
      if (level === "broken") process.exitCode = 1;
    }
  }
}
