import type { PermissionEvaluation } from "@opencode/plugin/promise/permission";
import { questionPrefix } from "./contract.ts";
import type { Discern, Feature } from "./discern.ts";
import { Recent } from "./recent.ts";

interface Approval {
  effect: PermissionEvaluation["effect"];
  reason: string;
  confidence?: number;
  hints?: string[];
}

interface ToolCall {
  tool: string;
  input: { command?: string; workdir?: string };
}

/** A prompt that the user has yet to answer. */
interface Prompt {
  action: string;
  resource: string;
  confidence?: number;
}

const entriesKept = 500;
const latestPromptsKept = 3;

/**
 * The host splits a command at its pipes, so the whole is taken from the tool call. A script's
 * calls share one id, and another plugin may have rewritten the command since.
 */
function shellRequest(pieces: readonly string[], calls: ToolCall[]): object {
  const inputs = calls.map(({ input }) => input).filter(({ command }) => command);
  const holdsAll = (command = "") => pieces.every((piece) => command.includes(piece));
  const match = inputs.findLast(({ command }) => holdsAll(command));
  const { command, workdir } = match ?? inputs.at(-1) ?? {};
  // Pieces hold restored secrets where the call has placeholders.
  const isWhole = match !== undefined || command?.includes("MASKED_");
  return { command: [command ?? [], isWhole ? [] : pieces].flat().join("\n"), cwd: workdir };
}

/** Tells the engine what the user answered, which its statistics are calibrated on. */
async function recordAnswers(discern: Discern, prompts: Recent<Prompt>): Promise<void> {
  const types = ["permission.asked", "permission.replied"] as const;
  for await (const event of discern.host.event.subscribe({ types })) {
    const { sessionID } = event.data;
    if (event.type === "permission.asked") {
      const prompt = prompts.get(sessionID + event.data.source?.id + event.data.action);
      if (prompt) prompts.set(event.data.id, prompt);
      continue;
    }
    const prompt = prompts.get(event.data.requestID);
    if (!prompt) continue;
    const accepted = event.data.reply !== "reject";
    await discern.call("approval_answered", { ...prompt, accepted }, { sessionID }).catch(() => {});
  }
}

export const approvals: Feature = async (discern) => {
  const { host, profile, user } = discern;
  if (!profile.enabled.approvals) return;
  const calls = new Recent<ToolCall[]>(entriesKept);
  const tasks = new Recent<string[]>(entriesKept);
  const prompts = new Recent<Prompt>(entriesKept);
  const hinted = new Recent<true>(entriesKept);

  user.addReport({
    name: "jev-approval-stats",
    title: "Approval statistics",
    run: async (sessionID) =>
      (await discern.call<{ text: string }>("approval_stats", {}, { sessionID })).text,
  });
  // The stream ends, perhaps with an error, when the plugin is unloaded.
  recordAnswers(discern, prompts).catch(() => {});

  // The first message states the task; the latest alone may be no more than "yes".
  await host.session.hook("prompt", ({ sessionID, prompt }) => {
    const [first, ...later] = [...(tasks.get(sessionID) ?? []), prompt.text];
    tasks.set(sessionID, [first, ...later.slice(-latestPromptsKept)]);
  });

  await host.tool.hook("execute.before", ({ sessionID, id, tool, input }) => {
    const earlier = calls.get(sessionID + id) ?? [];
    calls.set(sessionID + id, [...earlier.slice(-entriesKept), { tool, input: input ?? {} }]);
  });

  await host.permission.hook("evaluate", async (event) => {
    const { sessionID, action, resources, source } = event;
    if (event.effect === "deny" || action.startsWith(questionPrefix)) return;
    if (await discern.isOff(sessionID)) return;
    const conversation = await discern.conversations.of(sessionID);
    const known = calls.get(sessionID + source?.id) ?? [];
    const input = known.findLast(({ tool }) => tool === action)?.input ?? event.metadata?.input;
    const request = {
      action,
      ...(action === "shell" ? shellRequest(resources, known) : { resources, input }),
      task: tasks.get(conversation.id)?.join("\n\n"),
      subagent: conversation.id !== sessionID,
      host: event.effect,
    };
    const approval = await discern.call<Approval>("approve", request, { sessionID });

    event.effect = approval.effect;
    if (approval.effect !== "allow") event.message = `discern: ${approval.reason}`;
    if (approval.effect === "ask") {
      const prompt = { action, resource: resources.join("\n"), confidence: approval.confidence };
      prompts.set(sessionID + source?.id + action, prompt);
    }
    for (const text of approval.hints ?? []) {
      if (hinted.get(sessionID + text)) continue;
      hinted.set(sessionID + text, true);
      if (approval.effect === "deny") event.message += ` ${text}`;
      else await host.session.synthetic({ sessionID, text, description: text, resume: false });
    }
  });
};
