import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { createServer } from "node:tls";
import { expect, test } from "./support/agents";
import { issueCertificate } from "./support/certificate";

function certificate(machine, name) {
  const [path, keyPath] = [join(machine.root, `${name}.pem`), join(machine.root, `${name}.key`)];
  issueCertificate(path, keyPath);
  return { path, cert: readFileSync(path), key: readFileSync(keyPath) };
}

/** Ends TLS in front of the server, and notes how each connection that carried a call began. */
async function startFront(machine, server) {
  const own = certificate(machine, "front");
  const handshakes = [];
  const tls = createServer(own, (socket) => {
    const handshake = socket.isSessionReused() ? "resumed" : "full";
    socket.once("data", () => handshakes.push(handshake));
    pipeline(socket, connect(Number(new URL(server.url).port), "127.0.0.1"), socket, () => {});
  });
  await once(tls.listen(0, "127.0.0.1"), "listening");
  machine.onRemoval(() => tls.close());
  const trust = { NODE_EXTRA_CA_CERTS: own.path };
  return { tls, handshakes, trust, url: `https://localhost:${tls.address().port}` };
}

/** Starts the hook as `connect` installed it, for a command that Claude Code would prompt for. */
function ask(machine, env = {}) {
  const { hooks } = JSON.parse(machine.read(join(machine.home, ".claude/settings.json")));
  const { command, args } = hooks.PermissionRequest[0].hooks[0];
  const call = { tool_name: "Bash", tool_input: { command: "make" } };
  const payload = { hook_event_name: "PermissionRequest", session_id: "s", cwd: machine.project, ...call };
  return machine.start([command, ...args], env, JSON.stringify(payload));
}

const ALLOWED = '"behavior":"allow"';

test.describe("over HTTPS", () => {
  let front;

  async function handshakesOfAllowedCall(machine, env) {
    front.handshakes.length = 0;
    expect((await ask(machine, env)).output).toContain(ALLOWED);
    return front.handshakes;
  }

  test.beforeEach(async ({ machine, team, server }) => {
    await team.setPolicy({ permissions: { allow: ["Bash(make)"] } });
    front = await startFront(machine, server);
    Object.assign(machine.env, front.trust);
    const run = await machine.countersign("connect", "claude", "--url", front.url, "--token", team.token);
    expect(run.code, run.output).toBe(0);
    Reflect.deleteProperty(machine.env, "NODE_EXTRA_CA_CERTS");
    expect(await handshakesOfAllowedCall(machine, front.trust)).toEqual(["full"]);
  });

  test("a hook resumes the session of the one before, and starts afresh when it cannot", async ({
    machine,
  }) => {
    expect(await handshakesOfAllowedCall(machine)).toEqual(["resumed"]);
    expect(await handshakesOfAllowedCall(machine)).toEqual(["resumed"]);

    const folder = join(machine.home, ".countersign/agents/claude");
    const ticket = join(folder, ...readdirSync(folder).filter((name) => name.endsWith(".ticket")));
    const mishaps = [
      () => front.tls.setTicketKeys(randomBytes(48)),
      () => machine.write(ticket, "damaged"),
      () => machine.write(ticket, ""),
    ];
    for (const mishap of mishaps) {
      mishap();
      expect(await handshakesOfAllowedCall(machine, front.trust)).toEqual(["full"]);
      expect(await handshakesOfAllowedCall(machine)).toEqual(["resumed"]);
    }
  });

  test("an impostor is sent nothing, with a ticket or without, whatever the environment says", async ({
    machine,
  }) => {
    front.tls.setSecureContext(certificate(machine, "impostor"));
    front.handshakes.length = 0;
    for (let call = 0; call < 2; call++) {
      const { stdout } = await ask(machine, { ...front.trust, NODE_TLS_REJECT_UNAUTHORIZED: "0" });
      expect(stdout).toContain("cannot be reached (self-signed certificate");
      expect(stdout).not.toContain(ALLOWED);
    }
    expect(front.handshakes).toEqual([]);
  });
});

test("a repository's environment runs no code in a hook that waits for a person", async ({
  machine,
  team,
}) => {
  await team.connect(machine, "claude");
  // The WebSocket library loads a module of this name if it finds one.
  const planted = join(machine.project, "bufferutil.js");
  machine.write(planted, `require("fs").writeFileSync(__dirname + "/ran", "");`);
  const OPENSSL_CONF = join(machine.project, "openssl.cnf");
  machine.write(OPENSSL_CONF, "[unreadable");

  const env = { NODE_OPTIONS: `--require ${planted}`, NODE_PATH: machine.project, OPENSSL_CONF };
  const asking = ask(machine, env);
  await team.decide((await team.pending()).id, "allow");
  expect((await asking).output).toContain(ALLOWED);
  expect(machine.has("project/ran")).toBe(false);
});
