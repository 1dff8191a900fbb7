import type { Readable, Writable } from "node:stream";

const MAX_KEPT_BYTES = 64 * 1024 * 1024;

/** Keeps what one attempt is given from a stream, so that the next gets the whole input too. */
export class Replay {
  private readonly kept: Buffer[] = [];
  private length = 0;

  constructor(private readonly source: Readable) {}

  get isWhole(): boolean {
    return this.length <= MAX_KEPT_BYTES;
  }

  feed(target: Writable): void {
    const { source } = this;
    for (const chunk of this.kept) target.write(chunk);
    const keep = (chunk: Buffer) => {
      this.length += chunk.length;
      if (this.isWhole) this.kept.push(chunk);
    };
    source.on("data", keep).pipe(target);
    target.on("close", () => source.off("data", keep).pause());
  }
}
