import { z } from "zod";
import { MAX_MESSAGE_LENGTH } from "../limits";
import { JsonObject } from "./text";

/** Claude Code's other modes never ask, so a reviewer cannot choose them. */
export const NextMode = z.enum(["default", "acceptEdits"]);
export type NextMode = z.infer<typeof NextMode>;

/** The part of a permission request that is granted. */
export const GrantedPermissions = z.strictObject({
  read: z.array(z.string()).default([]),
  write: z.array(z.string()).default([]),
  network: z.boolean().default(false),
  scope: z.enum(["turn", "session"]).default("turn"),
  /** Codex's own reviewer checks every later command of the turn. */
  strictAutoReview: z.boolean().default(false),
});
export type GrantedPermissions = z.infer<typeof GrantedPermissions>;

/** What a reviewer says besides "allow". Only the member that fits the request may be given. */
export const Answer = z.strictObject({
  /** For each question in order: the labels chosen, or the reviewer's own words. */
  questions: z.array(z.array(z.string().max(MAX_MESSAGE_LENGTH))).optional(),
  /** The values of an MCP server's form, by name. */
  form: JsonObject.optional(),
  /** The mode in which to carry out a plan. */
  plan: NextMode.optional(),
  permissions: GrantedPermissions.optional(),
});
export type Answer = z.infer<typeof Answer>;
