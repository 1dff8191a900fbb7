import { once } from "node:events";
import { createConnection } from "node:net";
import WebSocket from "ws";
import type { OpenChannel } from "./app-server";
import { controlSocketPath } from "./paths";

/** Codex's background server. Whoever holds this connection can run commands, so it is never relayed. */
export const controlSocket =
  (path = controlSocketPath()): OpenChannel =>
  async (receive, fail) => {
    const socket = new WebSocket("ws://localhost/", {
      createConnection: () => createConnection(path),
      perMessageDeflate: false,
    });
    socket.on("message", (data) => receive(data.toString()));
    socket.on("error", fail);
    socket.on("close", () => fail(new Error("Codex closed the connection.")));
    await once(socket, "open");
    return { send: (text) => socket.send(text), close: () => socket.terminate() };
  };
