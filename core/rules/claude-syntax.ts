import { familyOf } from "../action/families";
import { fetchOf } from "../action/tools/fetch";
import { parsePathPattern } from "./path-pattern";
import type { Verdict } from "./ruling";
import { RuleSyntaxError, type Target, type TextTarget } from "./target";

const MAX_PATH_PATTERN_LENGTH = 512;

const nothing = (reason: string): Target => ({ kind: "nothing", reason });

function toolTarget(tool: string, restricts: boolean): Target {
  const [prefix, server, ...name] = tool.split("__");
  const isMcp = prefix === "mcp" && server !== undefined;
  if (!restricts && (isMcp ? server : tool).includes("*")) {
    return nothing("an allow rule must name its tool or MCP server in full");
  }
  const pattern = isMcp && name.length === 0 ? `${tool}__*` : tool === "Task" ? "Agent" : tool;
  return { kind: "tool", name: pattern.split("*") };
}

function commandTarget(specifier: string, dialect: TextTarget["dialect"]): TextTarget {
  const pattern = [""];
  for (const [token, escaped] of specifier.replace(/ ?:\*$/, " *").matchAll(/\\([()*\\])|\*+|[^*\\]+|\\/g)) {
    if (token.startsWith("*")) pattern.push("");
    else pattern[pattern.length - 1] += escaped ?? token;
  }
  const [head = "", tail] = pattern;
  const bare = pattern.length === 2 && tail === "" && head.endsWith(" ") ? head.slice(0, -1) : undefined;
  return { kind: "command", dialect, pattern, bare };
}

/** A host in the spelling that URLs are reduced to, wildcards kept. */
export function hostPattern(host: string): string[] {
  const normalised = /[\s/@?#\\]|:\d*$/.test(host) ? undefined : fetchOf(`http://${host}`)?.host;
  if (!normalised) throw new RuleSyntaxError("give a host name alone, with no scheme, port or path");
  return normalised.split("*");
}

function pathTarget(tool: string, specifier: string, restricts: boolean): Target {
  const access = familyOf(tool) === "read" ? "read" : "edit";
  if (specifier.length > MAX_PATH_PATTERN_LENGTH) {
    throw new RuleSyntaxError(`a path pattern may have at most ${MAX_PATH_PATTERN_LENGTH} characters`);
  }
  if (specifier.startsWith("!")) throw new RuleSyntaxError("a path pattern cannot be negated with !");
  if (!restricts && tool !== "Read" && tool !== "Edit") {
    return nothing(`paths are allowed by ${access === "read" ? "Read" : "Edit"}(…), not ${tool}(…)`);
  }
  return { kind: "path", access, pattern: parsePathPattern(specifier, restricts) };
}

/** Reads `Tool` or `Tool(specifier)`. Some patterns reach further in a deny or ask rule than in an allow. */
export function parseClaudeRule(text: string, verdict: Verdict): Target {
  const [, tool, inner] = /^([\w*.:-]+)(?:\((.*)\))?$/s.exec(text.trim()) ?? [];
  if (!tool) throw new RuleSyntaxError("write a rule as Tool or Tool(specifier), such as Bash(npm test *)");
  const restricts = verdict !== "allow";
  const specifier = inner?.trim();
  if (specifier === undefined || specifier === "*") return toolTarget(tool, restricts);
  if (specifier === "") return nothing("its brackets are empty");
  switch (familyOf(tool)) {
    case "command":
      // A rule copied from a web page may have no-break spaces, and would silently match nothing.
      return commandTarget(
        specifier.replaceAll("\u00a0", " "),
        tool === "PowerShell" ? "powershell" : "posix",
      );
    case "read":
    case "edit":
      return pathTarget(tool, specifier, restricts);
    case "fetch":
      if (!specifier.startsWith("domain:"))
        throw new RuleSyntaxError("write it as WebFetch(domain:example.com)");
      return { kind: "host", name: hostPattern(specifier.slice("domain:".length).trim()) };
    case "delegation": {
      const { pattern, bare } = commandTarget(specifier, "posix");
      return { kind: "tool", name: [tool === "Task" ? "Agent" : tool], subject: bare ? [bare] : pattern };
    }
    default:
      // Ignoring a deny that its author believes in would be worse than refusing the policy.
      if (restricts)
        throw new RuleSyntaxError(`${tool} takes no specifier, and tool names are case-sensitive`);
      return nothing(`${tool} takes no specifier, and tool names are case-sensitive`);
  }
}
