import type { ReviewRequirement } from "../rules/ruling";
import { plural } from "./plural";

type Terms = Pick<ReviewRequirement, "approvals" | "from" | "excludeOwner" | "passkey">;

export const describeTerms = ({ approvals, from, excludeOwner, passkey }: Terms): string =>
  [
    plural(approvals, "approval"),
    from && ` from the group ${from}`,
    excludeOwner && " besides the machine's owner",
    passkey && ", signed with a passkey",
  ]
    .filter(Boolean)
    .join("");
