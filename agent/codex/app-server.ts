import { spawn } from "node:child_process";
import { delimiter, dirname } from "node:path";
import { createInterface } from "node:readline";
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

interface Message {
  id?: number;
  method?: string;
  result?: unknown;
  error?: { message: string };
}

/** Runs `work` as a client of the app server. Its own requests get no reply: an error would reject them for all. */
export async function withAppServer<Result>(
  open: OpenChannel,
  timeoutMs: number,
  work: (call: Call) => Promise<Result>,
): Promise<Result> {
  const waiting = new Map<number | undefined, (message: Message) => void>();
  let fail!: (error: Error) => void;
  const failure = new Promise<never>((_resolve, reject) => {
    fail = reject;
  });
  const timer = setTimeout(
    () => fail(new Error(`Codex did not answer within ${timeoutMs / 1000} s.`)),
    timeoutMs,
  );
  let channel: Channel | undefined;

  const receive = (text: string) => {
    const message = attempt(() => JSON.parse(text) as Message);
    if (message && !message.method) waiting.get(message.id)?.(message);
  };
  const call: Call = (method, params) =>
    new Promise((resolve, reject) => {
      const id = waiting.size + 1;
      waiting.set(id, ({ error, result }) =>
        error ? reject(new Error(error.message)) : resolve(result as never),
      );
      channel?.send(JSON.stringify({ id, method, params }));
    });
  const session = async () => {
    channel = await open(receive, fail);
    await call("initialize", { clientInfo: { name: "countersign", version: "1" } });
    channel.send(JSON.stringify({ method: "initialized" }));
    return work(call);
  };

  try {
    return await Promise.race([failure, session()]);
  } finally {
    clearTimeout(timer);
    channel?.close();
  }
}

/** An app server of our own, on standard input and output. */
export const privateAppServer =
  (program: string): OpenChannel =>
  (receive, fail) => {
    // The `codex` that npm installs is a Node script, and `node` may not be on the PATH.
    const PATH = [process.env.PATH, dirname(process.execPath)].join(delimiter);
    const server = spawn(program, ["app-server"], { env: { ...process.env, PATH } });
    let complaints = "";
    server.stderr.on("data", (chunk) => {
      complaints += chunk;
    });
    createInterface({ input: server.stdout }).on("line", receive);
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
