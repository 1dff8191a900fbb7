import { connectableNamed, connectables } from "@/agent/connectables";
import { readConnection } from "@/agent/machine/connection";
import { examine } from "@/agent/setup/doctor";

export async function doctor(names: string[], { json }: { json?: boolean }): Promise<void> {
  const chosen =
    names.length > 0 ? names.map(connectableNamed) : connectables.filter(({ name }) => readConnection(name));
  if (chosen.length === 0) throw new Error("No agent is connected. Run `countersign connect --url URL`.");
  const reports = [];
  for (const adapter of chosen) {
    const findings = await examine(adapter, process.cwd());
    if (findings.some(({ level }) => level === "broken")) process.exitCode = 1;
    reports.push({ agent: adapter.name, findings });
    const lines = findings.map(({ level, text }) => `  ${level.padEnd(8)} ${text}`);
    if (!json) console.log([adapter.title, ...lines].join("\n"));
  }
  if (json) console.log(JSON.stringify(reports));
}
