import { fileURLToPath } from "node:url";
import type { SessionRequest } from "@opencode/plugin/promise/session";

/** Something that a model would read, as the engine's `mask` takes it. */
export interface Item {
  text?: string;
  value?: unknown;
  /** The tool call that it came from. */
  tool?: string;
  input?: object;
}

/** An item in a request, and the way to put another in its place. */
export interface Place {
  item: Item;
  replace(masked: Item): void;
}

type Part = SessionRequest["messages"][number]["content"][number];

function attachmentOrigin(part: Part): Item {
  const { metadata } = part as { metadata?: { attachment?: { source?: { uri?: string } } } };
  const uri = metadata?.attachment?.source?.uri;
  return uri?.startsWith("file:///") ? { tool: "read", input: { path: fileURLToPath(uri) } } : {};
}

/** The place of `owner[key]`. */
function place<Owner extends object>(owner: Owner, key: keyof Owner, origin: Item = {}): Place {
  const value = owner[key];
  return {
    item: typeof value === "string" ? { ...origin, text: value } : { ...origin, value },
    replace: (masked) => Object.assign(owner, { [key]: masked.text ?? masked.value }),
  };
}

/** Reasoning is left out, as providers sign it; media is not text. */
function placesOf(part: Part, calls: Map<string, Item>): Place[] {
  switch (part.type) {
    case "text":
      return [place(part, "text", attachmentOrigin(part))];
    case "tool-call": {
      const isObject = part.input?.constructor === Object;
      calls.set(part.id, isObject ? { tool: part.name, input: part.input as object } : {});
      return [place(part, "input", calls.get(part.id))];
    }
    case "tool-result": {
      const { result } = part;
      if (result.type !== "content") return [place(result, "value", calls.get(part.id))];
      return result.value.flatMap((entry) =>
        entry.type === "text" ? [place(entry, "text", calls.get(part.id))] : [],
      );
    }
    default:
      return [];
  }
}

/** Every place in a model request that holds text. */
export function places(request: SessionRequest): Place[] {
  const calls = new Map<string, Item>();
  return [
    ...request.system.map((part) => place(part, "text")),
    ...request.messages.flatMap((message) =>
      message.content.flatMap((part) => placesOf(part, calls)),
    ),
  ].filter(({ item }) => item.text || item.value);
}
