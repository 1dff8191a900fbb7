import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { delimiter, dirname } from "node:path";
import spawn from "cross-spawn";
import { linesIn } from "@/core/lines";
import { attempt } from "../machine/files";

/** Carries one JSON message at a time, to and from Codex's app server. */
export interface Channel {
  send(text: string): void;
  close(): void;
}

export type OpenChannel = (
  receive: (text: string) => void,
  fail: (error: Error) => void,
) => Channel | Promise<Channel>;

type Call = <Result>(method: string, params: object) => Promise<Result>;

/** A request from Codex, or without an id a notification. */
export interface Incoming {
  id?: number | string;
  method: string;
  params?: unknown;
}

interface Reply {
  id?: number;
  method?: undefined;
  result?: unknown;
  error?: { message: string };
}

/** A client of the app server. It never replies with an error, which would reject a request for every client. */
export class AppServer {
  onMessage: (message: Incoming) => void = () => {};
  private end!: (cause: Error) => void;
  /** Gives the cause, once the connection is over. */
  readonly ended = new Promise<Error>((resolve) => {
    this.end = resolve;
  });
  private cause?: Error;
  private channel?: Channel;
  private lastId = 0;
  private readonly waiting = new Map<number | undefined, (reply: Reply) => void>();

  async join(open: OpenChannel, capabilities?: object): Promise<void> {
    this.channel = await open(
      (text) => this.receive(text),
      (error) => this.close(error),
    );
    if (this.cause) this.channel.close();
    await this.call("initialize", { clientInfo: { name: "countersign", version: "1" }, capabilities });
    this.send({ method: "initialized" });
  }

  readonly call: Call = (method, params) =>
    new Promise((resolve, reject) => {
      if (this.cause) return reject(this.cause);
      const id = ++this.lastId;
      this.waiting.set(id, ({ error, result }) => {
        this.waiting.delete(id);
        if (error) reject(new Error(error.message));
        else resolve(result as never);
      });
      this.send({ id, method, params });
    });

  reply(id: Incoming["id"], result: object): void {
    this.send({ id, result });
  }

  close(cause = new Error("The connection to Codex was closed.")): void {
    if (this.cause) return;
    this.cause = cause;
    for (const settle of this.waiting.values()) settle({ error: cause });
    this.channel?.close();
    this.end(cause);
  }

  private send(message: object): void {
    if (!this.cause) this.channel?.send(JSON.stringify(message));
  }

  private receive(text: string): void {
    const message = attempt(() => JSON.parse(text) as Incoming | Reply);
    if (!message) return;
    if (message.method === undefined) this.waiting.get(message.id)?.(message);
    else this.onMessage(message);
  }
}

/** Runs `work` on a connection of its own. */
export async function withAppServer<Result>(
  open: OpenChannel,
  timeoutMs: number,
  work: (call: Call) => Promise<Result>,
): Promise<Result> {
  const server = new AppServer();
  const timer = setTimeout(
    () => server.close(new Error(`Codex did not answer within ${timeoutMs / 1000} s.`)),
    timeoutMs,
  );
  try {
    const failure = server.ended.then((cause) => Promise.reject(cause));
    return await Promise.race([failure, server.join(open).then(() => work(server.call))]);
  } finally {
    clearTimeout(timer);
    server.close();
  }
}

/** An app server of our own, on standard input and output. */
export const privateAppServer =
  (program: string): OpenChannel =>
  (receive, fail) => {
    // The `codex` that npm installs is a Node script, and `node` may not be on the PATH.
    const PATH = [process.env.PATH, dirname(process.execPath)].join(delimiter);
    const server = spawn(program, ["app-server"], {
      env: { ...process.env, PATH },
    }) as ChildProcessWithoutNullStreams;
    let complaints = "";
    server.stderr.on("data", (chunk) => {
      complaints += chunk;
    });
    const listen = async () => {
      for await (const line of linesIn(server.stdout)) receive(line);
    };
    listen().catch(fail);
    server.stdin.on("error", () => {}); // `close` gives the cause.
    server.on("error", fail);
    server.on("close", () =>
      fail(new Error(`Codex stopped: ${complaints.trim().split("\n").slice(-5).join("\n")}`)),
    );
    return {
      send: (text) => server.stdin.write(`${text}\n`),
      close() {
        server.stdin.end();
        server.kill();
      },
    };
  };
