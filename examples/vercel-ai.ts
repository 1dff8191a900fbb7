// A Vercel AI SDK agent whose refunds need approval, and whose shell runs in Countersign's sandbox.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, stepCountIs, tool } from "ai";
import { createClient } from "countersign/sdk";
import { z } from "zod";
import { interruption, issueRefund } from "./shop.js";

const countersign = createClient({ agent: "support-bot" });
const stopped = new AbortController();

const refund = tool({
  description: "Refund an order",
  inputSchema: z.object({ order: z.string(), amount: z.number() }),
  async execute(input, { toolCallId, abortSignal }) {
    const answer = await countersign.ask({ tool: "refund", input, callId: toolCallId, signal: abortSignal });
    if (answer.status === "aborted") stopped.abort();
    return answer.allowed ? issueRefund(answer.input) : `Not refunded: ${answer.message}`;
  },
});

const shell = tool({
  description: "Run a shell script in a sandbox. Give a justification to ask to run it outside.",
  inputSchema: z.object({ script: z.string(), justification: z.string().optional() }),
  async execute({ script, justification }, { abortSignal }) {
    const escalate = justification ? { justification } : undefined;
    const result = await countersign.exec(["sh", "-c", script], { escalate, signal: abortSignal });
    if (result.status === "aborted") stopped.abort();
    return result;
  },
});

const provider = createOpenAICompatible({
  name: "provider",
  baseURL: process.env.OPENAI_BASE_URL ?? "https://api.openai.com/v1",
  apiKey: process.env.OPENAI_API_KEY,
});

const { text } = await generateText({
  model: provider(process.env.MODEL ?? "gpt-5"),
  tools: { refund, shell },
  stopWhen: [stepCountIs(10), () => stopped.signal.aborted || interruption.aborted],
  abortSignal: interruption,
  prompt: process.argv[2] ?? "Refund 25 on order A-17.",
});
console.log(text);
