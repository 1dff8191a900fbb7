import type {
  PublicKeyCredentialCreationOptionsJSON,
  PublicKeyCredentialRequestOptionsJSON,
} from "@simplewebauthn/browser";
import { api } from "@/components/api";
import { useHydrated } from "@/components/ui/use-hydrated";

const loadWebAuthn = () => import("@simplewebauthn/browser");

/** The browser's own words for this are a link to a specification. */
function explainCancellation(error: Error): never {
  throw error.name === "NotAllowedError"
    ? new Error("The passkey prompt was cancelled or timed out.")
    : error;
}

export const usePasskeysWorkHere = (passkeyOrigin: string | null): boolean =>
  useHydrated() && location.origin === passkeyOrigin && "PublicKeyCredential" in window;

export async function signInWithPasskey(): Promise<void> {
  const optionsJSON = await api<PublicKeyCredentialRequestOptionsJSON>("POST", "/auth/passkey/challenge");
  const response = await (await loadWebAuthn())
    .startAuthentication({ optionsJSON })
    .catch(explainCancellation);
  await api("POST", "/auth/passkey/sign-in", { response });
}

export async function addPasskey(name: string): Promise<void> {
  const optionsJSON = await api<PublicKeyCredentialCreationOptionsJSON>(
    "POST",
    "/account/passkeys/challenge",
  );
  const response = await (await loadWebAuthn()).startRegistration({ optionsJSON }).catch(explainCancellation);
  await api("POST", "/account/passkeys", { name, response });
}
