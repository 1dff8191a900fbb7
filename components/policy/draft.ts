import type { PolicyDocument } from "@/core/wire/policy";

export interface Draft {
  text: string;
  /** The saved version that it started from. */
  base: PolicyDocument;
}

/** As a text area holds it. */
export const editable = (text: string): string => text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");

export const draftOf = (base: PolicyDocument): Draft => ({ text: editable(base.text), base });

export const isChanged = ({ text, base }: Draft): boolean => text !== editable(base.text);
