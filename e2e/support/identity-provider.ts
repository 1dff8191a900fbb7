import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const CLIENT = { client_id: "countersign", client_secret: "a secret of the test provider" };
const LOGIN_FORM =
  '<form method="post"><label>Account <input name="account"></label><button>Continue</button></form>';

/** A real OpenID provider. An account's id is its email, which is verified unless it starts with `unverified`. */
export async function startIdentityProvider() {
  const http = createServer();
  await once(http.listen(0, "127.0.0.1"), "listening");
  // Another site than the server's, as a real provider is.
  const issuer = `http://localhost:${http.address().port}`;

  let refreshCount = 0;
  const disabled = new Set<string>();

  function serve(redirectUri: string, { refreshes = true } = {}) {
    const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
    const provider = new Provider(issuer, {
      clients: [
        { ...CLIENT, redirect_uris: [redirectUri], grant_types: ["authorization_code", "refresh_token"] },
      ],
      jwks: { keys: [key] },
      cookies: { keys: ["test"] },
      claims: { email: ["email", "email_verified"], profile: ["name"] },
      features: { devInteractions: { enabled: false } },
      ttl: { AccessToken: 60, Grant: 600, IdToken: 60, Interaction: 120, RefreshToken: 600, Session: 600 },
      issueRefreshToken: () => refreshes,
      rotateRefreshToken: true,
      findAccount: (_context, id) =>
        disabled.has(id)
          ? undefined
          : {
              accountId: id,
              claims: () => ({
                sub: id,
                email: id,
                email_verified: !id.startsWith("unverified"),
                name: id.split("@")[0],
              }),
            },
    });
    provider.on("refresh_token.consumed", () => refreshCount++);
    const answer = provider.callback();
    http.on("request", async (request, response) => {
      if (!request.url.startsWith("/interaction/")) return answer(request, response);
      if (request.method === "GET") return response.setHeader("content-type", "text/html").end(LOGIN_FORM);
      const accountId = new URLSearchParams(await text(request)).get("account");
      const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
      grant.addOIDCScope("openid email profile");
      await provider.interactionFinished(request, response, {
        login: { accountId },
        consent: { grantId: await grant.save() },
      });
    });
  }

  return {
    env: {
      COUNTERSIGN_OIDC_ISSUER: issuer,
      COUNTERSIGN_OIDC_CLIENT_ID: CLIENT.client_id,
      COUNTERSIGN_OIDC_CLIENT_SECRET: CLIENT.client_secret,
    },
    serve,
    disabled,
    refreshCount: () => refreshCount,
    stop: () => http.close().closeAllConnections(),
  };
}
