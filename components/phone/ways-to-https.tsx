import { CopyLine } from "@/components/ui/copy-line";

const SERVE = "countersign serve --public-url";

const ways = [
  {
    title: "A private tunnel",
    advice:
      "Opens nothing to the internet. With Tailscale on the server and the phone, use the name that it prints.",
    commands: ["tailscale serve --bg 4870", `${SERVE} https://MACHINE.TAILNET.ts.net`],
  },
  {
    title: "A reverse proxy",
    advice: "For a server with a public name. Caddy gets and renews the certificate by itself.",
    commands: [
      "caddy reverse-proxy --from countersign.example.com --to 127.0.0.1:4870",
      `COUNTERSIGN_TRUSTED_PROXIES=127.0.0.1 ${SERVE} https://countersign.example.com`,
    ],
  },
  {
    title: "Your own certificate",
    advice: "Phones must trust its authority. A renewed certificate is picked up without a restart.",
    commands: [
      `${SERVE} https://countersign.example.com:4870 --host 0.0.0.0 --tls-cert fullchain.pem --tls-key privkey.pem`,
    ],
  },
];

export function WaysToHttps() {
  return (
    <div className="space-y-2">
      <p className="text-muted">
        Whoever runs the server can choose one of these, and restart it. In a clone, write{" "}
        <code>npm start --</code> in place of <code>countersign serve</code>.
      </p>
      <div className="divide-y rounded-lg border">
        {ways.map(({ title, advice, commands }) => (
          <details key={title} name="way-to-https">
            <summary className="cursor-pointer px-3 py-3 font-medium">{title}</summary>
            <div className="space-y-2 px-3 pb-3">
              <p className="text-muted">{advice}</p>
              {commands.map((command) => (
                <CopyLine key={command} text={command} />
              ))}
            </div>
          </details>
        ))}
      </div>
    </div>
  );
}
