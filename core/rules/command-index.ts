import { GAP, type Word } from "../shell/word";
import { matchesName, parseNameGlob } from "./glob";
import type { Budget, Rule } from "./rule";
import type { PrefixTarget, TextTarget } from "./target";
import { matchesWildcard } from "./wildcard";

export type CommandRule = Rule<TextTarget | PrefixTarget>;

interface Entry {
  rule: CommandRule;
  /** The alternatives for each word that is still to be passed on the way down. */
  words: string[][];
}

interface Node {
  /** Those not yet sorted into `rules` and `next`. Few nodes are ever reached, so that waits until this one is. */
  unsorted?: Entry[];
  rules: CommandRule[];
  next?: Map<string, Node>;
  /** One rule from here or further down, and every review rule: enough to rule on a computed word. */
  below: CommandRule[];
}

/** For one rule, whose alternatives multiply from word to word. */
const MAX_BRANCHES = 64;
const MAX_LEVELS = 16;

/** The whole words that any matching command starts with. Spaces inside a word separate too. */
function leadingWords(target: CommandRule["target"]): string[][] {
  if (target.kind === "command") {
    const words = (target.pattern[0] ?? "").split(" ");
    return (target.pattern.length === 1 ? words : words.slice(0, -1)).map((word) => [word]);
  }
  if (target.ignoreCase) return [];
  const spaced = target.words.findIndex((choices) => choices.some((word) => word.includes(" ")));
  return spaced === -1 ? target.words : target.words.slice(0, spaced);
}

export const matchesText = ({ pattern, bare }: TextTarget, text: string): boolean =>
  text === bare || matchesWildcard(pattern, text);

/** It holds a pipe, a list or a redirection. */
export const namesCompound = ({ pattern }: TextTarget): boolean =>
  pattern.some((piece) => /[|;&<>]/.test(piece));

export const matchesPrefix = ({ words, ignoreCase }: PrefixTarget, command: Word[]): boolean =>
  words.every((choices, index) => {
    const value = command[index]?.value;
    return ignoreCase
      ? choices.some((word) => word.toLowerCase() === value?.toLowerCase())
      : choices.includes(value as string);
  });

/** Whether a rule that does not match the known words could match once the computed ones are filled in. */
function couldMatch(target: CommandRule["target"], words: Word[], known: string): boolean {
  if (target.kind === "prefix") {
    const position = words.findIndex(({ kind }) => kind === "computed");
    return (
      position < target.words.length &&
      matchesPrefix({ ...target, words: target.words.slice(0, position) }, words)
    );
  }
  if (namesCompound(target)) return false;
  const [head = ""] = target.pattern;
  return (
    head.startsWith(known) || (target.pattern.length > 1 ? known.startsWith(head) : known === `${head} `)
  );
}

/** Command rules in a tree of their leading words, so that a command meets only those that could match it. */
export class CommandIndex {
  private readonly root: Node = { unsorted: undefined, rules: [], next: undefined, below: [] };

  add(rule: CommandRule): void {
    const words = leadingWords(rule.target).slice(0, MAX_LEVELS);
    let branches = 1;
    const tooMany = words.findIndex(({ length }) => {
      const before = branches;
      branches *= length;
      return before > 1 && branches > MAX_BRANCHES;
    });
    pass({ rule, words: tooMany === -1 ? words : words.slice(0, tooMany) }, this.root);
  }

  /** One of its rules, and every review rule. Empty if it has none. */
  get sample(): CommandRule[] {
    return this.root.below;
  }

  /** Whether some rule begins with these words and says more. */
  continues(words: Word[]): boolean {
    const node = words.reduce<Node | undefined>(
      (parent, { value }) => parent && childOf(parent, value),
      sorted(this.root),
    );
    const saysMore = ({ target }: CommandRule) =>
      target.kind === "prefix" ? target.words.length > words.length : !target.bare;
    return !!node && (!!node.next || node.rules.some(saysMore));
  }

  /** The rules whose leading words the text starts with. */
  candidates(text: string, budget: Budget): CommandRule[] {
    let node: Node | undefined = sorted(this.root);
    let found = node.rules;
    for (let start = 0; node?.next && start <= text.length; ) {
      const space = text.indexOf(" ", start);
      const end = space === -1 ? text.length : space;
      node = childOf(node, text.slice(start, end));
      if (node?.rules.length) found = found.concat(node.rules);
      start = end + 1;
    }
    budget.spend(found.length * (4 + (text.length >> 2)));
    return found;
  }

  /** The rules that could match, depending on what the command's globs and computed words turn into. */
  possible(words: Word[], text: string, budget: Budget): CommandRule[] {
    const gap = text.indexOf(GAP);
    const found =
      gap === -1
        ? []
        : this.candidates(text, budget).filter(({ target }) => couldMatch(target, words, text.slice(0, gap)));
    let node: Node | undefined = sorted(this.root);
    for (const word of words) {
      if (!node?.next) break;
      if (word.kind === "literal") {
        node = childOf(node, word.value);
        continue;
      }
      budget.spend(node.next.size * (4 + word.value.length));
      const glob = word.kind === "glob" ? parseNameGlob(word.value) : undefined;
      const [start = ""] = word.value.split(/[\0*?[]/, 1);
      const fits = (next: string) =>
        glob ? !/[*?[]/.test(next) && matchesName(glob, next) : next.startsWith(start);
      return found.concat([...node.next].flatMap(([next, child]) => (fits(next) ? child.below : [])));
    }
    return found;
  }
}

function pass(entry: Entry, node: Node): void {
  node.unsorted ??= [];
  node.unsorted.push(entry);
  if (entry.rule.review || node.below.length === 0) node.below.push(entry.rule);
}

function sorted(node: Node): Node {
  if (!node.unsorted) return node;
  for (const { rule, words } of node.unsorted) {
    if (words.length === 0) node.rules.push(rule);
    const entry = { rule, words: words.slice(1) };
    for (const word of new Set(words[0])) {
      node.next ??= new Map();
      const child = node.next.get(word) ?? { unsorted: undefined, rules: [], next: undefined, below: [] };
      node.next.set(word, child);
      pass(entry, child);
    }
  }
  node.unsorted = undefined;
  return node;
}

function childOf(node: Node, word: string): Node | undefined {
  const child = node.next?.get(word);
  return child && sorted(child);
}
