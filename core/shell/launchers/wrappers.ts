/** A program that runs the command in its arguments. */
export interface Wrapper {
  /** Its options that take a value. */
  valued?: string;
  /** How many operands come before the command. */
  operands?: number;
  /** Options whose value is a script for a shell. */
  script?: string;
  /** Options whose value is the folder to run in. */
  directory?: string;
  /** Options with which it runs nothing. */
  inert?: string;
  /** It hands its operands to a shell as one line. */
  joins?: boolean;
  /** Words such as `A=1` before the command set variables. */
  takesVariables?: boolean;
  /** The program may be written with its package's version, as in `wrangler@latest`. */
  takesVersion?: boolean;
  /** With no command it starts a shell. */
  opensShell?: boolean;
  /** The arguments, up to the command, with which Claude Code looks through it for allow rules. */
  harmless?: RegExp;
  /** Claude Code lets no wildcard rule allow it. */
  exactOnly?: boolean;
}

const NO_ARGUMENTS = /^(?:-- )?$/;
const SWITCH_USER = {
  valued: "-c -g -G -s -u -w --command --group --shell --user",
  script: "-c --command",
  opensShell: true,
};
const PACKAGE_RUNNER = {
  valued: "-p -c -w --package --call --workspace --filter",
  script: "-c --call",
  takesVersion: true,
};
const UV =
  "-p -w --python --with --with-requirements --with-editable --index --index-url --directory --project --env-file";

/** By name, or by name and subcommand. */
export const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    timeout: {
      valued: "-k -s --kill-after --signal",
      operands: 1,
      harmless:
        /^(?:(?:-[ks] ?\w+|--(?:kill-after|signal)[= ]\w+|--foreground|--preserve-status|-v) )*[\d.]+[smhd]? $/,
    },
    time: { valued: "-f -o --format --output", harmless: /^(?:-p )?$/ },
    nice: { valued: "-n --adjustment", harmless: /^(?:-n ?-?\d+ |-\d+ )?$/ },
    nohup: { harmless: NO_ARGUMENTS },
    stdbuf: { valued: "-i -o -e --input --output --error", harmless: /^(?:-[ioe] ?\w+ )+$/ },
    command: { inert: "-v -V", harmless: NO_ARGUMENTS },
    builtin: {},
    exec: { valued: "-a" },
    env: {
      valued: "-a -u -C -S -P --argv0 --unset --chdir --split-string",
      script: "-S --split-string",
      directory: "-C --chdir",
      takesVariables: true,
    },
    sudo: {
      valued:
        "-a -c -u -g -h -p -r -t -C -D -R -T -U --user --group --host --prompt --role --type --close-from --chdir --chroot --command-timeout --other-user",
      directory: "-D --chdir",
      takesVariables: true,
      inert: "-l -v -V -K --list --validate --version",
      opensShell: true,
    },
    "cross-env": { takesVariables: true },
    doas: { valued: "-u -C", opensShell: true },
    pkexec: { valued: "--user", opensShell: true },
    su: { ...SWITCH_USER, operands: 1 },
    runuser: SWITCH_USER,
    sg: { valued: "-c", script: "-c", operands: 1, joins: true, opensShell: true },
    watch: { valued: "-n -q --interval --equexit", joins: true, exactOnly: true },
    setsid: { exactOnly: true },
    flock: {
      valued: "-c -w -E --command --timeout --wait --conflict-exit-code",
      script: "-c --command",
      operands: 1,
      exactOnly: true,
    },
    ionice: { valued: "-c -n -p -P -u --class --classdata", exactOnly: true },
    script: {
      valued: "-c -E -I -O -B -T -m --command",
      script: "-c --command",
      operands: 1,
      opensShell: true,
    },
    chroot: { valued: "--userspec --groups", operands: 1, opensShell: true },
    unshare: { valued: "-R -w -S -G --root --wd --setuid --setgid", opensShell: true },
    nsenter: { valued: "-t -S -G --target", opensShell: true },
    taskset: { operands: 1, inert: "-p" },
    chrt: { operands: 1, inert: "-p" },
    strace: { valued: "-a -b -e -E -I -o -O -p -P -s -S -u -X" },
    ltrace: { valued: "-a -e -l -n -o -p -s -u" },
    caffeinate: { valued: "-t -w" },
    "xvfb-run": { valued: "-e -f -n -p -s -w --server-args --server-num" },
    "systemd-run": { valued: "-u -p -E -M --unit --property --setenv --uid --gid" },
    ...Object.fromEntries(
      "busybox toybox noglob nocorrect setpriv prlimit fakeroot unbuffer chronic valgrind arch  xcrun"
        .split(" ")
        .map((name) => [name, {}]),
    ),
    ...Object.fromEntries(
      [
        "npx",
        "bunx",
        "bun x",
        "npm exec",
        "npm x",
        "pnpx",
        "pnpm exec",
        "pnpm dlx",
        "yarn exec",
        "yarn dlx",
      ].map((name) => [name, PACKAGE_RUNNER]),
    ),
    "uv run": { valued: `${UV} --package --extra --group --only-group --no-group` },
    uvx: { valued: `${UV} --from`, takesVersion: true },
    "poetry run": {},
    "pipenv run": {},
    "bundle exec": {},
    "direnv exec": { operands: 1 },
  }),
);
