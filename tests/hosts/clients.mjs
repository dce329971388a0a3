// The official MCP clients of both eras.

import { Client as ModernClient } from "@modelcontextprotocol/client";
import { StdioClientTransport as ModernTransport } from "@modelcontextprotocol/client/stdio";
import { Client as LegacyClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as LegacyTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { binary } from "../support/discern.mjs";

const info = { name: "test", version: "1" };

/** Connects to `discern mcp` until the test `t` ends. `mode` is "legacy", "modern" or "auto". */
export async function connect(t, box, mode) {
  const legacy = mode === "legacy";
  const versionNegotiation = { mode: mode === "modern" ? { pin: "2026-07-28" } : mode };
  const client = legacy ? new LegacyClient(info) : new ModernClient(info, { versionNegotiation });
  const server = { command: binary, args: ["mcp"], cwd: box.project, env: box.env };
  await client.connect(legacy ? new LegacyTransport(server) : new ModernTransport(server));
  t.after(() => client.close());
  return {
    client,
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
    async call(name, input, options) {
      const rest = legacy ? [undefined, options] : [options];
      const { content, isError } = await client.callTool({ name, arguments: input }, ...rest);
      return { text: content[0].text, isError };
    },
  };
}
