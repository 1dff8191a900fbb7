import type { ProblemDocument } from "@/core/problem";

/** A call that gave no result. With a `problem` the server refused it; without, there was no usable reply. */
export class CallFailure extends Error {
  override readonly name = "CallFailure";

  constructor(
    message: string,
    readonly problem?: ProblemDocument,
    /** False when no connection was made, so that the server cannot have stored anything. */
    readonly mayHaveArrived = true,
  ) {
    super(message);
  }

  /** Trying again later may work. */
  get isOutage(): boolean {
    return !this.problem || this.problem.status >= 500 || this.problem.status === 429;
  }
}

/** By name, since each lazily loaded bundle has its own copy of the class. */
export const isCallFailure = (error: unknown): error is CallFailure =>
  error instanceof Error && error.name === "CallFailure";

export const isOutage = (error: unknown): error is CallFailure => isCallFailure(error) && error.isOutage;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** For a person who has just named the server. */
export const unreachable = (url: string, cause: unknown) =>
  new Error(
    `${url} cannot be reached: ${messageOf(cause)}. Check the address, and that the server is running.`,
  );
