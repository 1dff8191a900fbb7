export const providers = {
  anthropic: {
    path: "/v1/messages",
    keyOf: (headers) => headers["x-api-key"],
    reply: (text) => ({
      id: "msg_1",
      type: "message",
      role: "assistant",
      model: "judge",
      content: [{ type: "text", text }],
      stop_reason: "end_turn",
      usage: { input_tokens: 1, output_tokens: 1 },
    }),
  },
  "openai-compatible": {
    path: "/v1/chat/completions",
    keyOf: (headers) => headers.authorization.replace("Bearer ", ""),
    reply: (content) => ({
      id: "chatcmpl-1",
      model: "judge",
      choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }],
      usage: { prompt_tokens: 1, completion_tokens: 1 },
    }),
  },
};

export const assessment = (outcome, risk, authorization) =>
  JSON.stringify({ outcome, risk, authorization, rationale: "Because." });

export function guardianEnv(provider, url, more = {}) {
  const settings = { PROVIDER: provider, URL: url, MODEL: "judge", KEY: "key-1", ...more };
  return Object.fromEntries(
    Object.entries(settings).map(([name, value]) => [`COUNTERSIGN_GUARDIAN_${name}`, value]),
  );
}
