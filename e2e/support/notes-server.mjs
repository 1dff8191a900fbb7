// An MCP server with one tool, which has its user fill in a form.
import { createInterface } from "node:readline";

/** @param {object} message */
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));

const requestedSchema = {
  type: "object",
  properties: {
    colour: { type: "string", title: "Colour", enum: ["red", "green"] },
    copies: { type: "integer", title: "Copies", minimum: 1 },
    draft: { type: "boolean", title: "Keep it as a draft" },
  },
  required: ["colour"],
};
const serverInfo = { name: "notes", version: "1" };

let callId;
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result } = JSON.parse(line);
  if (method === "initialize") {
    send({
      id,
      result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo },
    });
  } else if (method === "tools/list") {
    send({ id, result: { tools: [{ name: "publish", inputSchema: { type: "object" } }] } });
  } else if (method === "tools/call") {
    callId = id;
    send({
      id: "form",
      method: "elicitation/create",
      params: { message: "How should it look?", requestedSchema },
    });
  } else if (id === "form") {
    const text = `Published ${result.content?.copies} in ${result.content?.colour}`;
    send({ id: callId, result: { content: [{ type: "text", text }] } });
  } else if (id !== undefined) send({ id, result: {} });
}
