export { InvitationPage as default } from "../invitation-page";

export const metadata = { title: "Set up" };
