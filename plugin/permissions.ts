import type { ToolContext } from "@opencode/plugin/promise/tool";
import { questionPrefix } from "./contract.ts";
import type { Discern, Feature } from "./discern.ts";
import type { HostMethods } from "./engine/connection.ts";

/** The tool call on whose behalf the user is asked. */
export type ToolCall = Pick<ToolContext, "sessionID" | "agent" | "messageID" | "id">;

function assert(
  discern: Discern,
  { sessionID, agent, messageID, id }: ToolCall,
  request: {
    action: string;
    resources: string[];
    save?: string[];
    metadata?: Record<string, unknown>;
  },
): Promise<void> {
  const source = { type: "tool", messageID, id } as const;
  return discern.host.permission.assert({ ...request, sessionID, agent, source });
}

/** Resolves after the user's yes. A no throws the host's own error, which must be passed on. */
export function confirm(discern: Discern, call: ToolCall, question: string): Promise<void> {
  return assert(discern, call, { action: questionPrefix + question, resources: [question] });
}

/** What the engine may ask of the host while it runs a tool. */
export function askingMethods(discern: Discern, call: ToolCall): HostMethods {
  return {
    confirm: ({ question }: { question: string }) => confirm(discern, call, question),
    permit: ({ action, resource }: { action: string; resource: string }) =>
      assert(discern, call, { action, resources: [resource], save: ["*"] }),
    redirect: ({ url }: { url: string }) =>
      assert(discern, call, { action: "webfetch", resources: [url], metadata: { redirect: url } }),
  };
}

export const permissions: Feature = async ({ host }) => {
  await host.permission.hook("evaluate", (event) => {
    if (event.effect === "deny") return;
    // The host's default rules allow an action that they do not know.
    if (event.action.startsWith(questionPrefix)) {
      event.effect = "ask";
      event.message = event.resources[0];
    }
    // As in the host's own webfetch, only a deny rule stops a redirect.
    if (event.action === "webfetch" && event.metadata?.redirect) event.effect = "allow";
  });
};
