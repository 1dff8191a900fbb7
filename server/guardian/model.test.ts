import { expect, onTestFinished, test } from "vitest";
import { startReceiver } from "@/server/testing/receiver";
import { configuredModel } from "./model";
import { guardianEnv, providers } from "./testing/providers";

test.each([
  ["gpt-5-mini", "max_completion_tokens"],
  ["openai/o4-mini", "max_completion_tokens"],
  ["gpt-oss:20b", "max_tokens"],
  ["llama3.3", "max_tokens"],
])("%s is given its limit as %s", async (MODEL, field) => {
  const receiver = await startReceiver(() => providers["openai-compatible"].reply("{}"));
  onTestFinished(receiver.stop);
  await configuredModel(guardianEnv("openai-compatible", receiver.url, { MODEL })).answer("system", "case");
  const fields = Object.keys(JSON.parse(receiver.calls[0].text));
  expect(fields.filter((name) => name.startsWith("max_"))).toEqual([field]);
});
