import pino from "pino";

/** Database errors can quote the row that failed, so only the fields that hold no data are kept. */
const describe = (error: unknown) =>
  error instanceof Error
    ? { message: error.message, code: "code" in error ? error.code : undefined, stack: error.stack }
    : { message: String(error) };

/** JSON lines on stderr: stdout is for what commands print. */
export const logger = pino(
  { level: process.env.COUNTERSIGN_LOG_LEVEL ?? "info", base: null, serializers: { error: describe } },
  pino.destination(2),
);
