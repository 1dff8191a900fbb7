import { execFileSync } from "node:child_process";

/** Writes a self-signed certificate for `localhost`, and its key. */
export function issueCertificate(cert: string, key: string): void {
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost";
  execFileSync("openssl", [...request.split(" "), "-out", cert, "-keyout", key], { stdio: "ignore" });
}
