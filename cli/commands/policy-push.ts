import { digestOf, exchange, lastSeen, markSeen, readText, type SyncOptions } from "./policy-sync";

export async function push(file: string, options: SyncOptions & { note?: string }): Promise<void> {
  const text = await readText(file);
  if (text === undefined)
    throw new Error(`There is no file ${file}. Run \`countersign policy pull ${file}\` to start one.`);
  // A failed redirection leaves an empty file, and pushing that would drop every deny rule.
  if (!text.trim()) throw new Error(`${file} is empty. To remove every rule, push a file that holds {}.`);

  const [latest, seen] = await Promise.all([exchange(options), lastSeen(file)]);
  const name = `the ${latest.scope.layer}'s policy`;
  if (latest.text === text) {
    await markSeen(file, latest);
    console.log(`${file} is already version ${latest.version} of ${name}.`);
    return;
  }
  const wasSeen = latest.version === seen.version && digestOf(latest.text) === seen.digest;
  if (latest.version > 0 && !wasSeen && !options.force) {
    throw new Error(
      `${latest.author} saved version ${latest.version} of ${name}, which ${file} is not based on. Pull it first, or add --force to overwrite it.`,
    );
  }
  const saved = await exchange(options, { text, basedOn: latest.version, note: options.note || undefined });
  await markSeen(file, saved);
  console.log(`Version ${saved.version} of ${name} is in force.`);
}
