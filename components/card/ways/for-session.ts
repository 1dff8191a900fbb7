import type { Way } from "./way";

export const forSession: Way = {
  label: "Allow for this session",
  description: "This session will not ask for the same thing again.",
  offered: ({ card }) => card.offers.session,
  how: { scope: "session" },
};
