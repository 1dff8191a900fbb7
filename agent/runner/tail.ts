import { Writable } from "node:stream";

/** Keeps the last `limit` bytes that are written to it. */
export class Tail extends Writable {
  private readonly chunks: Buffer[] = [];
  private held = 0;
  private total = 0;

  constructor(private readonly limit: number) {
    super();
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.chunks.push(chunk);
    this.held += chunk.length;
    this.total += chunk.length;
    while (this.held - (this.chunks[0]?.length ?? 0) >= this.limit)
      this.held -= this.chunks.shift()?.length ?? 0;
    done();
  }

  get truncated(): boolean {
    return this.total > this.limit;
  }

  bytes(): Buffer {
    return Buffer.concat(this.chunks).subarray(-this.limit);
  }

  text(): string {
    return this.bytes().toString();
  }
}
