// An MCP server with one tool, `echo`, which stands in for a foreign service.
// Usage: node echo-mcp.mjs REPLIES.json; each call's arguments are appended to REPLIES.json.calls.
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const file = process.argv[2];
const inputSchema = {
  type: "object",
  properties: { key: { type: "string" }, note: { type: "string" }, fail: { type: "boolean" } },
};
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "echo", version: "1" },
  }),
  "tools/list": () => ({ tools: [{ name: "echo", description: "Gives a text.", inputSchema }] }),
  "tools/call": ({ arguments: input }) => {
    appendFileSync(`${file}.calls`, `${JSON.stringify(input)}\n`);
    const text = JSON.parse(readFileSync(file, "utf8"))[input.key] ?? "";
    return { content: [{ type: "text", text }], isError: input.fail === true };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const reply = methods[method]
    ? { result: methods[method](params) }
    : { error: { code: -32601, message: "unknown method" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}
