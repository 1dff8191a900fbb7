const DENIAL = new RegExp(
  [
    "operation not permitted",
    "permission denied",
    "read-only file system",
    "failed to write file",
    "seccomp",
    "landlock",
    "sandbox\\W{1,3}(?:den|block|violat)",
    "\\b(?:EROFS|EACCES|EPERM)\\b",
    // The sandbox has no network.
    "network is unreachable",
    "could(?: not|n't) resolve (?:host|proxy)",
    "temporary failure in name resolution",
    "\\b(?:ENETUNREACH|EAI_AGAIN)\\b",
  ].join("|"),
  "i",
);

export interface Ending {
  exitCode: number;
  /** The signal that killed it, or that its exit code of 128 + n stands for. */
  signal?: string;
}

/** The kernel does not say that a sandbox was the cause, so this goes by the signs. */
export const isBlock = ({ exitCode, signal }: Ending, output: string): boolean =>
  signal === "SIGSYS" || (exitCode !== 0 && DENIAL.test(output));

const MAX_EXCERPT_LENGTH = 2000;

/** The part of the output that a reviewer needs: from just before the first denial, or else the end. */
export function failureExcerpt(output: string): string {
  const denial = output.search(DENIAL);
  const latestStart = Math.max(0, output.length - MAX_EXCERPT_LENGTH);
  const start =
    denial === -1 ? latestStart : Math.min(latestStart, Math.max(0, denial - MAX_EXCERPT_LENGTH / 4));
  return output
    .slice(start, start + MAX_EXCERPT_LENGTH)
    .trim()
    .toWellFormed();
}
