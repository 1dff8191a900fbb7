import { type CommandLine, commandLineFor, startModel } from "../harness/commands";
import type { Figure, Suite } from "../harness/figure";
import { type Installation, type Sizes, startInstallation } from "../harness/installation";
import { alternate, median, timed } from "../harness/measure";
import { load } from "../harness/pages";

const SMALL: Sizes = {
  requests: 100,
  waiting: 3,
  events: 100,
  machines: 3,
  people: 3,
  teams: 1,
  rules: 0,
  versions: 1,
  lines: 100,
  cases: 5,
};
const LARGE: Sizes = {
  requests: 40_000,
  waiting: 500,
  events: 20_000,
  machines: 2000,
  people: 500,
  teams: 20,
  rules: 2000,
  versions: 200,
  lines: 10_000,
  cases: 200,
};

const PAGES = [
  ...[
    "/",
    "/history",
    "/requests/:request",
    "/sessions",
    "/sessions/:machine/:session",
    "/guardian",
    "/insights",
  ],
  ...["/policy", "/policy/history", "/policy/observed", "/policy/suggestions"],
  ...["/audit", "/audit?q=git+push", "/audit/requests/:request", "/notifications", "/notifications/phone"],
  ...[
    "/settings/account",
    "/settings/fleet",
    "/settings/fleet/:machine",
    "/settings/people",
    "/settings/people/:person",
  ],
];

const API = [
  ...[
    "/inbox",
    "/inbox/count",
    "/history",
    "/history?status=withdrawn",
    "/requests?status=pending",
    "/cards/:request",
  ],
  ...[
    "/sessions",
    "/machines/:machine/sessions/:session",
    "/guardian",
    "/guardian/denials",
    "/notifications",
  ],
  ...["/policy", "/policy/layers", "/policy/document", "/policy/versions", "/policy/observed"],
  ...["/machines", "/people", "/teams", "/audit/status", "/metrics", "/openapi.json"],
];

/** In an order in which each finds what it needs. */
const COMMANDS: Record<string, (line: CommandLine) => Promise<void>> = {
  "admin token": ({ onHost, dataDir }) =>
    onHost(`admin token --role reviewer --name bench --data-dir ${dataDir}`),
  ask: ({ asAgent, sizes }) =>
    asAgent("ask --tool Bash --input -", JSON.stringify({ command: `make ${"a".repeat(sizes.lines)}` })),
  connect: ({ asAgent }) => asAgent("connect claude"),
  doctor: ({ asAgent }) => asAgent("doctor claude"),
  "policy check": ({ onHost }) => onHost("policy check policy.json"),
  "policy check --batch": ({ onHost, batch }) => onHost("policy check --batch", batch),
  "policy suggest": ({ onHost }) => onHost("policy suggest"),
  "policy pull": ({ asAdmin }) => asAdmin("policy pull pulled.yaml --force"),
  "policy push": ({ asAdmin }) => asAdmin("policy push policy.json --force"),
  "guardian eval": ({ onHost }) => onHost("guardian eval cases.jsonl"),
};

const LOAD_ROUNDS = 5;
const COMMAND_ROUNDS = 3;

/** Times one feature on the small and the large input in turn, with a baseline between them. */
function comparing<Input>(inputs: Record<"small" | "large", Input>, report: (figure: Figure) => void) {
  return (baselineName: string, baseline: (input: Input) => Promise<unknown>, rounds: number) =>
    async (name: string, use: (input: Input) => Promise<unknown>) => {
      const times = await alternate(rounds, {
        small: () => timed(() => use(inputs.small)),
        baseline: () => timed(() => baseline(inputs.small)),
        large: () => timed(() => use(inputs.large)),
      });
      for (const size of ["small", "large"] as const) {
        const beside = { name: baselineName, value: median(times.baseline) };
        report({ name: `${name}, ${size}`, value: median(times[size]), unit: "ms", baseline: beside });
      }
    };
}

const filledIn = (path: string, { ids }: Installation) =>
  path.replace(/:(\w+)/g, (_blank, name: keyof typeof ids) => String(ids[name]));

/** Whatever users call that no other suite times. */
export const suite: Suite = async ({ scale, report }) => {
  const scaled = Object.entries(LARGE).map(([name, count]) => [name, Math.ceil(count * scale)]);
  const small = await startInstallation(SMALL);
  const large = await startInstallation(Object.fromEntries(scaled));

  const overHttp = comparing({ small, large }, report);
  const timePage = overHttp("/sign-in", ({ server }) => load(`${server.url}/sign-in`), LOAD_ROUNDS);
  for (const path of PAGES) await timePage(`Page ${path}`, (each) => each.loadPage(filledIn(path, each)));
  const timeCall = overHttp("/healthz", ({ server }) => load(`${server.url}/healthz`), LOAD_ROUNDS);
  for (const path of API) {
    await timeCall(`GET ${path}`, (each) =>
      load(`${each.server.url}/api/v1${filledIn(path, each)}`, { authorization: `Bearer ${each.admin}` }),
    );
  }

  const model = await startModel();
  const lines = { small: commandLineFor(small, model), large: commandLineFor(large, model) };
  const timeCommand = (rounds: number) =>
    comparing(lines, report)("node -e 0", (line) => line.bareNode(), rounds);
  for (const [name, use] of Object.entries(COMMANDS)) await timeCommand(COMMAND_ROUNDS)(name, use);
  await timeCommand(1)("backup", ({ onHost, dataDir }) => onHost(`backup copy --data-dir ${dataDir}`));
  await Promise.all([small, large].map(({ server }) => server.kill("SIGTERM")));
  await timeCommand(1)("restore", ({ onHost, dataDir }) =>
    onHost(`restore copy --replace --data-dir ${dataDir}`),
  );

  for (const { server } of [small, large]) await server.stop();
  for (const { machine } of Object.values(lines)) await machine.remove();
};
