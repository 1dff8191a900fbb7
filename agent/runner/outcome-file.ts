import { lstatSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { writeJson } from "../machine/files";
import { realPathOf } from "../machine/real-path";

const UNFINISHED = { status: "failed", message: "Countersign ended before it could note the outcome." };

/**
 * Proves that the file can be written before anything runs, and gives the way to write the outcome. That happens outside
 * the sandbox, so it must not follow a link that the command has left.
 */
export function prepareOutcomeFile(given: string): (outcome: object) => void {
  const path = resolve(given);
  if (lstatSync(path, { throwIfNoEntry: false })?.isFile() === false)
    throw new Error(`The outcome file ${given} must be an ordinary file.`);
  writeJson(path, UNFINISHED);
  const folder = realPathOf(dirname(path));
  return (outcome) => {
    if (realPathOf(dirname(path)) !== folder) throw new Error(`The folder of ${given} now leads elsewhere.`);
    writeJson(path, outcome);
  };
}
