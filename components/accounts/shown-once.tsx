import { CopyLine } from "@/components/ui/copy-line";
import { RelativeTime } from "@/components/ui/relative-time";
import type { InvitationLink, IssuedToken } from "@/core/wire/accounts";

export const showToken = ({ token }: IssuedToken) => (
  <>
    <p className="text-muted">Copy the token now. It is not shown again.</p>
    <CopyLine text={token} />
  </>
);

export const showMachineToken = ({ token }: IssuedToken) => (
  <>
    <p className="text-muted">
      Copy the token now. It is not shown again. Give it to <code>countersign connect --token</code>, or set
      it as <code>COUNTERSIGN_TOKEN</code>.
    </p>
    <CopyLine text={token} />
  </>
);

export const showLink = ({ url, email, expiresAt }: InvitationLink) => (
  <>
    <p className="text-muted wrap-anywhere">
      Send this link to {email} yourself. It works once, and expires <RelativeTime time={expiresAt} />.
    </p>
    <CopyLine text={url} />
  </>
);
