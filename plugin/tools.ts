import { type ToolContext, Error as ToolError } from "@opencode/plugin/promise/tool";
import type { Discern, Feature, Profile, ToolDefinition } from "./discern.ts";
import { isEngineError } from "./engine/connection.ts";
import { askingMethods } from "./permissions.ts";

export interface ToolReply {
  /** What the model reads, screened and masked. */
  text: string;
  results?: { url: string; title: string; text: string; published?: string }[];
  /** For the user alone. */
  trace?: object;
}

/** Has the engine serve a tool call: by default, with one of its agent tools. */
export async function runTool(
  discern: Discern,
  call: ToolContext,
  request: object,
  operation = "tool",
): Promise<ToolReply> {
  const { sessionID, signal } = call;
  try {
    return await discern.call(operation, request, {
      sessionID,
      signal,
      host: askingMethods(discern, call),
    });
  } catch (error) {
    throw isEngineError(error) ? new ToolError({ message: error.message }) : error;
  }
}

/** The engine's text fits a budget and says how to get the rest, so the host must not cut it. */
export function toResult(reply: ToolReply): { content: string; metadata: Record<string, unknown> } {
  const metadata = { truncated: false, discern: { trace: reply.trace ?? null } };
  return { content: reply.text, metadata };
}

/** Our parameters, together with any that another plugin gave the same built-in tool. */
export function extendInput(present: unknown, ours: ToolDefinition): ToolDefinition["input"] {
  const { properties } = present as Partial<ToolDefinition["input"]>;
  return { ...ours.input, properties: { ...properties, ...ours.input.properties } };
}

export const tools: Feature = async (discern) => {
  const { host, profile } = discern;
  await host.tool.transform((editor) => {
    for (const { name, description, input } of profile.tools) {
      editor.add({
        name,
        description,
        input,
        options: { codemode: false },
        execute: async (input, call) => toResult(await runTool(discern, call, { name, input })),
      });
    }
  });

  // Only tools that work are listed, and a conversation may have a judge of its own.
  const profiles = new WeakMap<object, Profile>();
  async function listed(sessionID: string): Promise<ToolDefinition[]> {
    const { off, options } = await discern.conversations.of(sessionID);
    if (off) return [];
    if (!options) return profile.tools;
    const own =
      profiles.get(options) ?? (await discern.call<Profile>("profile", {}, { sessionID }));
    profiles.set(options, own);
    return own.tools;
  }
  for (const hook of ["context", "compaction", "generate"] as const) {
    await host.session.hook(hook, async (event) => {
      const working = (await listed(event.sessionID)).filter((tool) => tool.available);
      for (const { name } of profile.tools) {
        if (!working.some((tool) => tool.name === name)) delete event.tools[name];
      }
    });
  }
};
