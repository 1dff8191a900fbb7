import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { createMachine } from "@/e2e/support/machine";
import { startServer } from "@/e2e/support/server";
import type { Suite } from "../harness/figure";
import { alternate, median, timed } from "../harness/measure";
import { BENCH_POLICY, routineCall } from "../harness/workload";

const ROUNDS = 30;

/** The hook as `connect` installs it, from its start to its exit. */
export const suite: Suite = async ({ report }) => {
  const server = await startServer();
  const machine = createMachine();
  await server.api(await server.token("admin", "lead"), "PUT", "/policy", BENCH_POLICY);
  await machine.countersign(
    "connect",
    "claude",
    "--url",
    server.url,
    "--token",
    await server.token("agent", "bench"),
  );
  const { hooks } = JSON.parse(machine.read(join(machine.home, ".claude/settings.json")));
  const { command, args } = hooks.PreToolUse[0].hooks[0];
  const env = machine.env as NodeJS.ProcessEnv;

  const bareNode = () => timed(() => spawnSync(process.execPath, ["-e", "0"], { env }));
  const hook = (event: string, expected: RegExp) => () => {
    const call = { tool_name: "Bash", tool_input: routineCall(0).input, tool_use_id: "call" };
    const input = JSON.stringify({
      hook_event_name: event,
      session_id: "bench",
      cwd: machine.project,
      ...call,
    });
    return timed(() => {
      const { stdout, stderr, status } = spawnSync(command, args, { input, env, encoding: "utf8" });
      if (status !== 0 || !expected.test(stdout)) throw new Error(`The hook printed: ${stdout}${stderr}`);
    });
  };
  const reportTime = (name: string, times: number[], baseline: number[], atMost: number) =>
    report({
      name,
      value: median(times),
      unit: "ms",
      baseline: { name: "node -e 0", value: median(baseline) },
      target: { atMost },
    });

  const gate = hook("PreToolUse", /^$/);
  const online = await alternate(ROUNDS, { bareNode, gate, asked: hook("PermissionRequest", /"allow"/) });
  reportTime("Hook process, asked call", online.asked, online.bareNode, 1.75);
  reportTime("Hook process, gate call", online.gate, online.bareNode, 1.75);

  await server.stop();
  const offline = await alternate(ROUNDS, { bareNode, gate });
  reportTime("Hook process, gate call from the cache", offline.gate, offline.bareNode, 2);
  await machine.remove();
};
