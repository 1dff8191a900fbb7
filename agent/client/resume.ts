import { readFileSync, rmSync } from "node:fs";
import type { Socket } from "node:net";
import type { ConnectionOptions } from "node:tls";
import { attempt, writeWhole } from "../machine/files";

export type Send<Reply> = (
  tls?: Pick<ConnectionOptions, "session" | "ca">,
  onSocket?: (socket: Socket) => void,
) => Promise<Reply>;

/**
 * Resumes the TLS session that an earlier process verified. That needs no list of authorities, which takes as long
 * to load as Node takes to start. With none trusted, a server that cannot resume is sent nothing on that connection.
 */
export async function resumingTls<Reply>(ticketPath: string, send: Send<Reply>): Promise<Reply> {
  const ticket = attempt(() => readFileSync(ticketPath));
  if (ticket) {
    let isTicketAtFault = true;
    try {
      return await send({ session: ticket, ca: [] }, (socket) => {
        const blame = (isAtFault: boolean) => () => {
          isTicketAtFault = isAtFault;
        };
        isTicketAtFault = false;
        socket.on("connect", blame(true)).on("secureConnect", blame(false)).on("timeout", blame(false));
      });
    } catch (error) {
      if (!isTicketAtFault) throw error;
      attempt(() => rmSync(ticketPath));
    }
  }
  return send({}, (socket) => socket.once("session", (next) => attempt(() => writeWhole(ticketPath, next))));
}
