import { visitor } from "@/app/api-from-page";
import { AddressChecks } from "@/components/phone/address-checks";
import { SignInCode } from "@/components/phone/sign-in-code";
import { PageHeader } from "@/components/ui/page-header";
import { Panel } from "@/components/ui/panel";

export const metadata = { title: "Set up a phone" };

export default async function PhonePage() {
  await visitor();
  return (
    <>
      <PageHeader title="Set up a phone" description="Three steps to answering from wherever you are." />
      <div className="space-y-4">
        <AddressChecks />
        <SignInCode />
        <Panel title="3. Turn notifications on">
          <dl className="grid gap-4 md:grid-cols-2">
            <div>
              <dt className="font-medium">iPhone and iPad</dt>
              <dd className="mt-1 text-muted">
                In Safari, tap Share and then Add to Home Screen. Open Countersign from there, go to
                Notifications and tap Turn on push. This needs iOS 16.4 or later.
              </dd>
            </div>
            <div>
              <dt className="font-medium">Android</dt>
              <dd className="mt-1 text-muted">
                Tap Turn on push on the page that opens after signing in. Install app, in the browser’s menu,
                adds an icon.
              </dd>
            </div>
          </dl>
        </Panel>
      </div>
    </>
  );
}
