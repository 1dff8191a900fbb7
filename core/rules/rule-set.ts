import type { FetchAction } from "../action/action";
import { CommandIndex, namesCompound } from "./command-index";
import { PathIndex } from "./path-index";
import type { Rule } from "./rule";
import type { Target } from "./target";
import { matchesWildcard } from "./wildcard";

type RuleOf<Kind extends Target["kind"]> = Rule<Extract<Target, { kind: Kind }>>;

/** Rules that all allow, or all restrict, arranged by what they are about. */
export class RuleSet {
  readonly commands = new CommandIndex();
  /** Command rules that hold a pipe, a list or a redirection. */
  readonly compounds: RuleOf<"command">[] = [];
  readonly paths = { read: new PathIndex<Rule>(), edit: new PathIndex<Rule>() };
  readonly pathReviews: Rule[] = [];
  hasPrefixRules = false;
  hasPathRules = false;
  private readonly toolsByName = new Map<string, RuleOf<"tool">[]>();
  private readonly toolsByPattern: RuleOf<"tool">[] = [];
  private readonly hosts: RuleOf<"host">[] = [];

  constructor(rules: Rule[]) {
    for (const rule of rules) this.add(rule);
  }

  private add(rule: Rule): void {
    const { target } = rule;
    switch (target.kind) {
      case "command":
        if (namesCompound(target)) this.compounds.push({ ...rule, target });
        this.commands.add({ ...rule, target });
        break;
      case "prefix":
        this.hasPrefixRules = true;
        this.commands.add({ ...rule, target });
        break;
      case "path":
        this.hasPathRules = true;
        if (rule.review) this.pathReviews.push(rule);
        this.paths[target.access].add(target.pattern, rule);
        break;
      case "host":
        this.hosts.push({ ...rule, target });
        break;
      case "tool": {
        const [name = ""] = target.name;
        const list = target.name.length > 1 ? this.toolsByPattern : (this.toolsByName.get(name) ?? []);
        if (target.name.length === 1) this.toolsByName.set(name, list);
        list.push({ ...rule, target });
        break;
      }
    }
  }

  /** The rules for a whole tool, under any of its names. */
  forTool(names: string[], subject?: string): Rule[] {
    const found: Rule[] = [];
    for (const name of names) {
      const byPattern = this.toolsByPattern.filter(({ target }) => matchesWildcard(target.name, name));
      for (const rule of byPattern.concat(this.toolsByName.get(name) ?? [])) {
        const pattern = rule.target.subject;
        if (!pattern || (subject !== undefined && matchesWildcard(pattern, subject))) found.push(rule);
      }
    }
    return found;
  }

  /** A `network_rule` allows only its own protocol, but restricts every one. */
  forHost({ host, protocol }: FetchAction): Rule[] {
    const fits = ({ match, target }: RuleOf<"host">) =>
      !target.protocol || match.verdict !== "allow" || target.protocol === protocol.replace("-", "_");
    return this.hosts.filter((rule) => fits(rule) && matchesWildcard(rule.target.name, host));
  }
}
