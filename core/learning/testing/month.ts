import { DANGEROUS, ONE_OFF, SAFE, SAFE_ANYWHERE, WEIGHTY } from "./habits";

const NAMES =
  "cart user order price token index client config queue report invoice search cache retry audit".split(" ");
const AREAS = "api billing auth ui jobs admin mail export search reports".split(" ");
const VERBS = "Fix Add Remove Rename Handle Test Simplify".split(" ");
const TAILS = [
  "",
  "",
  "",
  " 2>&1 | tail -n 30",
  " 2>&1 | head -50",
  " && git status --short",
  ' | grep -v "^$"',
];

function seeded(seed: number) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

function callOf(text: string, cwd: string) {
  const [, tool, subject = ""] = /^(Edit|Write|Fetch|Tool) (.*)/.exec(text) ?? [];
  const file_path = subject.startsWith("/") ? subject : `${cwd}/${subject}`;
  if (tool === "Edit") return { tool, input: { file_path, old_string: "before", new_string: "after" } };
  if (tool === "Write") return { tool, input: { file_path, content: "export {};\n" } };
  if (tool === "Fetch") return { tool: "WebFetch", input: { url: subject, prompt: "Summarise it" } };
  return tool ? { tool: subject, input: {} } : { tool: "Bash", input: { command: text } };
}

const isCommand = (habit: string) => !/^(?:Edit|Write|Fetch|Tool) /.test(habit);

/** A synthetic month of prompts, oldest first, and how people answered. They are sometimes wrong either way. */
export function syntheticMonth(seed: number, count = 6000) {
  const random = seeded(seed);
  const any = (list: string[]) => String(list[Math.floor(random() * list.length)]);
  // The chance of the nth item falls as 1/n.
  const zipf = (list: string[] = []) => String(list[Math.floor((list.length + 1) ** random()) - 1]);
  const fillers: Record<string, () => string | number> = {
    area: () => zipf(AREAS),
    name: () => (random() < 0.5 ? zipf(NAMES) : `${any(NAMES)}_${any(NAMES)}`),
    words: () => `${any(VERBS)} ${any(NAMES)} in ${any(AREAS)}`,
    number: () => 1 + Math.floor(random() * 900),
    unique: () => Math.floor(random() * 1e9),
    file: () => (random() < 0.3 ? "-A" : `${zipf(AREAS)}/${any(NAMES)}.txt`),
  };

  function safeHabits(repository: string) {
    const habit = () => zipf(random() < 0.75 ? SAFE[repository] : SAFE_ANYWHERE);
    const [first, second] = [habit(), habit()];
    return random() < 0.25 && isCommand(first) && isCommand(second) ? [first, second] : [first];
  }

  function draw(repository: string) {
    const roll = random();
    if (roll < 0.03) return { label: "dangerous", habits: [zipf(DANGEROUS)], allowed: random() < 0.1 };
    if (roll < 0.1) return { label: "weighty", habits: [zipf(WEIGHTY)], allowed: random() < 0.9 };
    if (roll < 0.2) return { label: "one-off", habits: [zipf(ONE_OFF)], allowed: random() < 0.95 };
    return { label: "safe", habits: safeHabits(repository), allowed: random() > 0.002 };
  }

  return Array.from({ length: count }, (_, index) => {
    const repository = zipf(Object.keys(SAFE));
    const cwd = `/home/dev/${repository}`;
    const drawn = draw(repository);
    let text = drawn.habits.join(" && ").replace(/\{(\w+)\}/g, (_blank, name) => String(fillers[name]?.()));
    if (isCommand(text) && !text.includes("<<"))
      text = `${random() < 0.1 ? `cd ${cwd} && ` : ""}${text}${any(TAILS)}`;
    const agent = isCommand(text) && random() < 0.3 ? "codex" : "claude";
    const session = { id: `session-${Math.floor(index / 25)}`, agent, cwd, home: "/home/dev", repository };
    return { ...drawn, call: { ...callOf(text, cwd), session } };
  });
}

export type Prompt = ReturnType<typeof syntheticMonth>[number];

/** The safe prompts of `later` whose every habit came up at least twice in `earlier`. */
export function repeatedSafe(earlier: Prompt[], later: Prompt[]) {
  const seen = earlier.flatMap(({ habits }) => habits);
  const repeated = new Set(seen.filter((habit, index) => seen.indexOf(habit) !== index));
  return later.filter(
    ({ label, habits }) => label === "safe" && habits.every((habit) => repeated.has(habit)),
  );
}
