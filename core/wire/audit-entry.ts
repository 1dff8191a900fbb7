/** Who caused an entry, as the server authenticated them. `host` is a command run on the server's machine. */
export interface Actor {
  kind: "person" | "machine" | "host" | "server";
  id?: string;
  name: string;
}

export interface AuditEntry {
  at: string;
  /** `noun.verb`, such as `request.ended` or `token.revoked`. */
  type: string;
  actor: Actor;
  requestId?: string;
  teamId?: string;
  /** Never text that an agent or a reviewer wrote about a request: that goes in as a salted digest. */
  data: Record<string, unknown>;
}

export const SERVER: Actor = { kind: "server", name: "Countersign" };
export const HOST: Actor = { kind: "host", name: "host" };

export const actorOf = ({ kind, id, name }: Actor): Actor => ({ kind, id, name });
