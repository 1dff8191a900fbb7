import { setTimeout as sleep } from "node:timers/promises";
import { type Repeating, repeat } from "@/server/repeat";
import { perService, type Service } from "@/server/service";
import { exclusively } from "../locks";
import { indexLog } from "./index-log";
import { indexTimeline, pruneEventRows } from "./index-timeline";
import { indexProgress } from "./rows";

const INTERVAL_MS = 2000;
const PRUNE_MS = 10 * 60 * 1000;
/** Entries and events a second. Above this, agents need the processor more than search does. */
const BUSY_RATE = 2000;
/** A search waits for a backlog that is cleared in a moment, and otherwise says how far behind it is. */
const SMALL_BACKLOG = 3000;
const PATIENCE_MS = 1000;
const RETRY_STEP_MS = 20;

/** Fills the search index in the background. Under heavy load it falls behind, and catches up afterwards. */
class Indexer {
  private readonly indexing: Repeating;
  private readonly pruning: Repeating;
  private backlog = 0;
  private measuredAt = performance.now();

  constructor(private readonly service: Service) {
    this.indexing = repeat("indexing for search", INTERVAL_MS, () => this.indexBatch());
    this.pruning = repeat("pruning the search index", PRUNE_MS, () => pruneEventRows(service.database));
  }

  /** Gives how many of the entries and events that exist now are still not indexed. */
  async catchUp(): Promise<number> {
    const { database } = this.service;
    const { log, timeline, reach } = await indexProgress(database);
    const goal = reach + log + timeline;
    const giveUpAt = performance.now() + PATIENCE_MS;
    let behind = log + timeline;
    for (let attempt = 0; behind > 0 && behind <= SMALL_BACKLOG && performance.now() < giveUpAt; attempt++) {
      // The timeline may be waiting for a row that another writer has yet to commit.
      await sleep(attempt * RETRY_STEP_MS);
      await this.indexing.runNow();
      behind = Math.max(0, goal - (await indexProgress(database)).reach);
    }
    return behind;
  }

  async stop(): Promise<void> {
    await Promise.all([this.indexing.stop(), this.pruning.stop()]);
  }

  private async indexBatch(): Promise<void> {
    const { database } = this.service;
    const { log, timeline } = await indexProgress(database);
    const now = performance.now();
    const arrivalRate = ((log + timeline - this.backlog) * 1000) / (now - this.measuredAt);
    let indexed = 0;
    if (log > 0)
      indexed += await exclusively(database, "indexing", (transaction) => indexLog(database, transaction));
    if (timeline > 0)
      indexed += await exclusively(database, "indexing", (transaction) =>
        indexTimeline(database, transaction),
      );
    this.backlog = log + timeline - indexed;
    this.measuredAt = now;
    if (indexed > 0 && this.backlog > 0 && arrivalRate < BUSY_RATE) this.indexing.wake();
  }
}

export const indexerOf = perService((service) => new Indexer(service));
