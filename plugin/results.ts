import { type Result, Error as ToolError } from "@opencode/plugin/promise/tool";
import type { Feature } from "./discern.ts";
import { describe } from "./engine/connection.ts";

/** Screens and masks JSON values, in order. */
type Guard = (values: unknown[]) => Promise<unknown[]>;

/** What the model reads of a failure: its innermost cause, if that says anything. */
function failureText(error: ToolError): string {
  const cause = error.error;
  if (cause === undefined) return error.message;
  return (cause instanceof ToolError ? failureText(cause) : describe(cause)) || error.message;
}

/** `output` is seen by Code Mode scripts, and by the model when there is no content. */
async function guardResult(result: Result, inScript: boolean, guard: Guard): Promise<Result> {
  const { content = [], output } = result;
  const parts = typeof content === "string" ? [{ type: "text" as const, text: content }] : content;
  const outputSeen = output !== undefined && (inScript || parts.length === 0);
  const texts = parts.map((part) => (part.type === "text" ? part.text : null));
  const [safeOutput, ...safeTexts] = await guard([outputSeen ? output : null, ...texts]);
  const safeParts = parts.map((part, index) =>
    part.type === "text" ? { ...part, text: safeTexts[index] as string } : part,
  );
  return {
    ...result,
    ...(outputSeen && { output: safeOutput }),
    ...(parts.length > 0 && { content: safeParts }),
  };
}

/** Every tool result passes the engine before it is stored or a script sees it. */
export const results: Feature = async (discern) => {
  // The calls that a Code Mode script makes share the id of its `execute` call.
  const scripts = new Set<string>();
  // The engine has screened and masked what these give.
  const ownTools = new Set([
    "websearch",
    "webfetch",
    ...discern.profile.tools.map(({ name }) => name),
  ]);
  await discern.host.tool.hook("execute.before", ({ tool, sessionID, id }) => {
    if (tool === "execute") scripts.add(sessionID + id);
  });

  await discern.host.tool.hook("execute.after", async (event) => {
    const { tool, sessionID, id, input } = event;
    if (tool === "execute") scripts.delete(sessionID + id);
    if (await discern.isOff(sessionID)) return;

    const guard: Guard = async (values) => {
      const reply = await discern.call<{ values?: unknown[] }>(
        "tool_result",
        { tool, input, values },
        { sessionID },
      );
      return reply.values ?? values;
    };
    if (event.status === "completed") {
      if (ownTools.has(tool) && event.result.metadata?.discern) return;
      event.result = await guardResult(event.result, scripts.has(sessionID + id), guard);
      return;
    }
    const text = failureText(event.error);
    const [message] = (await guard([text])) as [string];
    if (message !== text) event.error = new ToolError({ message, metadata: event.error.metadata });
  });
};
