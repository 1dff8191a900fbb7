import { once } from "node:events";
import { createConnection } from "node:net";
import WebSocket from "ws";
import { type OpenChannel, withAppServer } from "./app-server";
import { controlSocketPath } from "./paths";

const controlSocket: OpenChannel = async (receive, fail) => {
  const socket = new WebSocket("ws://localhost/", {
    createConnection: () => createConnection(controlSocketPath()),
    perMessageDeflate: false,
  });
  socket.on("message", (data) => receive(data.toString()));
  socket.on("error", fail);
  await once(socket, "open");
  return { send: (text) => socket.send(text), close: () => socket.terminate() };
};

export async function interruptTurn(threadId: string, turnId: string): Promise<void> {
  await withAppServer(controlSocket, 2000, (call) => call("turn/interrupt", { threadId, turnId }));
}
