// An OpenAI Agents SDK agent whose interruptions are decided in Countersign.
import { Agent, run, tool } from "@openai/agents";
import { createClient } from "countersign/sdk";
import { z } from "zod";
import { interruption, issueRefund } from "./shop.js";

const countersign = createClient({ agent: "support-bot" });

const refund = tool({
  name: "refund",
  description: "Refund an order",
  parameters: z.object({ order: z.string(), amount: z.number() }),
  needsApproval: true,
  execute: issueRefund,
});

const agent = new Agent({ name: "Support", model: process.env.MODEL ?? "gpt-5", tools: [refund] });

let result = await run(agent, process.argv[2] ?? "Refund 25 on order A-17.");
while (result.interruptions.length > 0) {
  const { state } = result;
  const answers = await Promise.all(
    result.interruptions.map(async (call) => {
      const input = JSON.parse(call.arguments ?? "{}");
      const answer = await countersign.ask({ tool: call.name ?? "unnamed", input, signal: interruption });
      if (answer.allowed) state.approve(call);
      else state.reject(call, { message: answer.message });
      return answer;
    }),
  );
  if (interruption.aborted || answers.some(({ status }) => status === "aborted")) process.exit(1);
  result = await run(agent, state);
}
console.log(result.finalOutput);
