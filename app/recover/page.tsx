export { InvitationPage as default } from "../invitation-page";

export const metadata = { title: "Recover your account" };
