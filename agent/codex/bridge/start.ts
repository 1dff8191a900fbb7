import { spawn } from "node:child_process";
import { codexHome } from "../paths";

export function startBridge(): void {
  // V8's default young generation alone would take 48 MB.
  const words = ["--max-semi-space-size=1", ...process.argv.slice(1, 2), "codex", "--bridge"];
  const env = { ...process.env, CODEX_HOME: codexHome() };
  spawn(process.execPath, words, { cwd: "/", env, detached: true, stdio: "ignore" })
    .on("error", () => {}) // The hooks then go on answering by themselves.
    .unref();
}
