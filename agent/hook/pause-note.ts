import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { PauseTerms } from "@/core/request/pause";
import { attempt, readJson, writeJson } from "../machine/files";

/** A session's pause as the gate last reported it, kept for an outage. */
export class PauseNote {
  private readonly path: string;

  constructor(sessionFolder: string) {
    this.path = join(sessionFolder, "pause.json");
  }

  write(pause: PauseTerms | undefined): void {
    if (pause) attempt(() => writeJson(this.path, pause));
    else if (existsSync(this.path)) attempt(() => rmSync(this.path));
  }

  read(): PauseTerms | undefined {
    return readJson(this.path);
  }
}
