// An ACP agent that says whatever line the editor dictates with `_say`, and reports all else that it hears.
import { createInterface } from "node:readline";

for await (const line of createInterface({ input: process.stdin })) {
  const dictated = line.includes('"method":"_say"') && JSON.parse(line).params.line;
  console.log(dictated || JSON.stringify({ jsonrpc: "2.0", method: "_heard", params: { line } }));
}
