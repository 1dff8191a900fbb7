import { writeFile } from "node:fs/promises";
import { digestOf, exchange, lastSeen, markSeen, readText, type SyncOptions } from "./policy-sync";

async function hasOwnChanges(file: string, incoming: string): Promise<boolean> {
  const text = await readText(file);
  return Boolean(text) && text !== incoming && digestOf(text ?? "") !== (await lastSeen(file)).digest;
}

export async function pull(file: string | undefined, options: SyncOptions): Promise<void> {
  const latest = await exchange(options);
  if (file === undefined) {
    process.stdout.write(latest.text);
    return;
  }
  if (!options.force && (await hasOwnChanges(file, latest.text))) {
    throw new Error(
      `${file} has changes that were never pushed. Move it aside, pull, and make them again; or add --force to lose them.`,
    );
  }
  await writeFile(file, latest.text);
  await markSeen(file, latest);
  console.log(`${file} is version ${latest.version} of the ${latest.scope.layer}'s policy.`);
}
