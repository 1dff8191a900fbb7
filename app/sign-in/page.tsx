import { SoloPage } from "@/components/shell/solo-page";
import { OtherWays } from "@/components/sign-in/other-ways";
import { SignInForm } from "@/components/sign-in/sign-in-form";
import { Notice } from "@/components/ui/notice";
import { safeReturnPath } from "@/core/return-path";
import type { SignInOptions } from "@/core/wire/accounts";
import { apiFromPage } from "../api-from-page";

export const metadata = { title: "Sign in" };

const NOT_ADMITTED = new Set(["signup_disabled", "account_not_linked"]);

/** Anyone can write the address, so its own words are never shown. */
const explain = (error: unknown) =>
  NOT_ADMITTED.has(String(error))
    ? "Your provider knows you, but no verified email of yours is invited here. Ask an admin for an invitation."
    : "Single sign-on did not finish. Try again.";

export default async function SignInPage({
  searchParams,
}: {
  searchParams: Promise<Record<string, unknown>>;
}) {
  const query = await searchParams;
  const next = safeReturnPath(query.next);
  const { needsSetup, ...ways } = await apiFromPage<SignInOptions>("/auth/options");
  return (
    <SoloPage title="Sign in">
      {needsSetup && (
        <Notice tone="accent">
          There is no admin yet. Open the setup link that the server printed when it started, or run{" "}
          <code>countersign admin recover</code> on its host for another.
        </Notice>
      )}
      {query.error !== undefined && <Notice tone="danger">{explain(query.error)}</Notice>}
      <SignInForm next={next} />
      <OtherWays {...ways} next={next} />
      {!needsSetup && <p className="text-[13px] text-muted">Locked out? Ask an admin for a recovery link.</p>}
    </SoloPage>
  );
}
