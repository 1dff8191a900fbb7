import { LinkSignIn } from "@/components/phone/link-sign-in";

export const metadata = { title: "Sign in" };

export default function LinkSignInPage() {
  return <LinkSignIn />;
}
