import type { z } from "zod";

const kinds = {
  malformed: [400, "Malformed request"],
  unauthenticated: [401, "Not signed in"],
  forbidden: [403, "Not allowed"],
  "not-found": [404, "Not found"],
  conflict: [409, "Conflict"],
  "too-large": [413, "Too large"],
  invalid: [422, "Invalid"],
  "rate-limited": [429, "Too many requests"],
  internal: [500, "Internal error"],
  unavailable: [503, "Temporarily unavailable"],
} as const;

export type ProblemKind = keyof typeof kinds;

/** RFC 9457. */
export interface ProblemDocument {
  type: string;
  title: string;
  status: number;
  detail: string;
  retryAfterSeconds?: number;
  [extension: string]: unknown;
}

/** A refusal that the caller may read. Any other error is a bug or an outage, and its text stays in the log. */
export class Problem extends Error {
  constructor(
    readonly kind: ProblemKind,
    detail: string,
    readonly extensions: Record<string, unknown> = {},
  ) {
    super(detail);
  }

  toDocument(): ProblemDocument {
    const [status, title] = kinds[this.kind];
    return { type: `urn:countersign:${this.kind}`, title, status, detail: this.message, ...this.extensions };
  }
}

/** Parses at an edge, naming each field that is wrong. */
export function parseOrRefuse<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const errors = result.error.issues
    .slice(0, 10)
    .map((issue) => ({ path: issue.path.join("."), message: issue.message }));
  const detail = errors.map(({ path, message }) => (path ? `${path}: ${message}` : message)).join("; ");
  throw new Problem("invalid", detail, { errors });
}
