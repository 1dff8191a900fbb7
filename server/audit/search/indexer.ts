import { setTimeout as sleep } from "node:timers/promises";
import { type Repeating, repeat } from "@/server/repeat";
import { perService, type Service } from "@/server/service";
import { exclusively } from "../locks";
import { indexLog } from "./index-log";
import { indexTimeline, pruneEventRows } from "./index-timeline";
import { backlogs } from "./rows";

const INTERVAL_MS = 2000;
const PRUNE_MS = 10 * 60 * 1000;
/** Entries and events a second. Above this, agents need the processor more than search does. */
const BUSY_RATE = 2000;
/** A search waits for a backlog that is cleared in a moment, and otherwise says how far behind it is. */
const SMALL_BACKLOG = 3000;
const PATIENCE_MS = 2000;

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

  /** Gives how many entries and events are still not indexed. */
  async catchUp(): Promise<number> {
    const giveUpAt = performance.now() + PATIENCE_MS;
    let behind = await this.behind();
    while (behind > 0 && behind <= SMALL_BACKLOG && performance.now() < giveUpAt) {
      await Promise.race([this.indexing.runNow(), sleep(PATIENCE_MS, undefined, { ref: false })]);
      const before = behind;
      behind = await this.behind();
      if (behind >= before) break;
    }
    return behind;
  }

  async stop(): Promise<void> {
    await Promise.all([this.indexing.stop(), this.pruning.stop()]);
  }

  private async behind(): Promise<number> {
    const { log, timeline } = await backlogs(this.service.database.prisma);
    return log + timeline;
  }

  private async indexBatch(): Promise<void> {
    const { database } = this.service;
    const { log, timeline } = await backlogs(database.prisma);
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
