import { resolve } from "node:path";
import { withServerStopped } from "@/server/backup/host-database";
import { dumpOf, restore } from "@/server/backup/restore";
import { announceKey, dataDirOf, type HostOptions } from "./audit-keys";

export async function restoreBackup(
  folder: string,
  options: HostOptions & { replace?: boolean },
): Promise<void> {
  const [dataDir, backup] = [dataDirOf(options), resolve(folder)];
  // A mistyped folder should not leave a new data directory behind.
  dumpOf(backup);
  const key = await withServerStopped(dataDir, (database) =>
    restore(database, dataDir, backup, options.replace ?? false),
  );
  console.log(
    "Restored. Tokens and people that were revoked after the backup work again: revoke them once more.",
  );
  announceKey(dataDir, key);
}
