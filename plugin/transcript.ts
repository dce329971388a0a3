import type { SessionRequest } from "@opencode/plugin/promise/session";
import type { Discern } from "./discern.ts";

/** A message as the engine's `compact` and `done` take it. A tool's has the id of its call. */
export interface Row {
  role: "user" | "assistant" | "tool" | "system";
  id?: string;
  /** Absent for a call that has no result. */
  text?: string;
  tool?: string;
  input?: unknown;
  exit?: unknown;
  error?: boolean;
  unpaired?: boolean;
}

type Stored = Awaited<ReturnType<Discern["host"]["session"]["context"]>>[number];
type StoredPart = Extract<Stored, { type: "assistant" }>["content"][number];
type Part = SessionRequest["messages"][number]["content"][number];
export type ToolResult = Extract<Part, { type: "tool-result" }>["result"];

function textOf(content: readonly { type: string; text?: string }[]): string {
  return content.flatMap((entry) => (entry.type === "text" ? [entry.text] : [])).join("\n");
}

function rowsOfPart(part: StoredPart): Row[] {
  if (part.type === "text") return [{ role: "assistant", text: part.text }];
  if (part.type !== "tool") return [];
  const { id, name, state } = part;
  const call: Row = { role: "tool", id, tool: name, input: state.input };
  if (state.status === "error") return [{ ...call, text: state.error.message, error: true }];
  if (state.status !== "completed") return [call];
  return [{ ...call, text: textOf(state.content), exit: state.metadata?.exit }];
}

function rowsOfStored(message: Stored): Row[] {
  switch (message.type) {
    case "user":
      return [{ role: "user", id: message.id, text: message.text }];
    case "assistant": {
      const failure: Row[] = message.error ? [{ role: "assistant", text: "", error: true }] : [];
      return [...message.content.flatMap(rowsOfPart), ...failure];
    }
    case "synthetic":
    case "skill":
      return [{ role: "system", text: message.text }];
    case "compaction":
      return message.status === "completed" ? [{ role: "system", text: message.summary }] : [];
    default:
      return [];
  }
}

/** A session's stored history since its last summary, and the model that last answered. */
export async function storedHistory(
  discern: Discern,
  sessionID: string,
): Promise<{ rows: Row[]; model?: { providerID: string; id: string }; interrupted: boolean }> {
  const stored = await discern.host.session.context({ sessionID });
  const last = stored.at(-1);
  return {
    rows: stored.flatMap(rowsOfStored),
    model: stored.findLast((message) => message.type === "assistant")?.model,
    interrupted: last?.type === "idle" && last.outcome === "interrupted",
  };
}

function resultText({ type, value }: ToolResult): string {
  if (type === "content") return textOf(value);
  return typeof value === "string" ? value : JSON.stringify(value ?? null);
}

/** What a model is about to be sent. Only the stored history knows exit statuses. */
export function requestRows({ messages }: SessionRequest, stored: Row[]): Row[] {
  const exits = new Map(stored.map(({ id, exit }) => [id, exit]));
  const calls = new Map<string, Row>();
  const rowsOf = (role: Row["role"], part: Part): Row[] => {
    if (part.type === "text") return [{ role, text: part.text }];
    if (part.type === "media") return [{ role: "system", text: "An attachment was here." }];
    if (part.type === "tool-call") {
      const { id, name, input } = part;
      const call: Row = { role: "tool", id, tool: name, input, exit: exits.get(id) };
      calls.set(id, call);
      return [call];
    }
    if (part.type !== "tool-result") return [];
    const call = calls.get(part.id);
    if (!call) return [{ role: "tool", id: part.id, unpaired: true }];
    call.text = resultText(part.result);
    call.error = part.result.type === "error";
    return [];
  };
  return messages.flatMap(({ role, content }) => content.flatMap((part) => rowsOf(role, part)));
}
