import type { Verdict } from "../rules/ruling";
import type { Target } from "../rules/target";

export interface Execpolicy {
  rules: { verdict: Verdict; text: string; target: Target; justification?: string; line: number }[];
  executables: Map<string, string[]>;
}

export function loadExecpolicy(source: string): Execpolicy {
  if (source.trim()) throw new Error("execpolicy is not read yet");
  return { rules: [], executables: new Map() };
}
