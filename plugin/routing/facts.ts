// What the engine is told of the host's models and of a session.

import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Plugin } from "@opencode/plugin";

export interface ModelRef {
  providerID: string;
  id: string;
  variant?: string;
}

export type Catalogue = Awaited<ReturnType<Plugin.Context["model"]["list"]>>["data"];
export type History = Awaited<ReturnType<Plugin.Context["session"]["context"]>>;

const messagesSent = 200;

export function nameOf({ providerID, id }: ModelRef): string {
  return `${providerID}/${id}`;
}

export function refOf(name: string): ModelRef {
  const [providerID = "", ...id] = name.split("/");
  return { providerID, id: id.join("/") };
}

/** Settings and headers can hold API keys, so only these fields leave the plugin. */
export function describeModels(catalogue: Catalogue): object[] {
  return catalogue.map((model) => {
    const { id, providerID, type, status, enabled, capabilities, cost, limit, time } = model;
    const variants = model.variants.map(({ id, settings }) => ({
      id,
      settings: {
        reasoningEffort: settings?.reasoningEffort,
        thinkingLevel: settings?.thinkingLevel,
      },
    }));
    return { id, providerID, type, status, enabled, capabilities, cost, limit, time, variants };
  });
}

/** The picker's starred and recent models, which the host keeps in a file of its TUI. */
export async function pickerState(): Promise<{ favorites: string[]; recent: string[] }> {
  type Listed = { providerID: string; modelID: string }[];
  const names = (listed: Listed = []): string[] =>
    listed.map(({ providerID, modelID }) => `${providerID}/${modelID}`);
  const folder = process.env.XDG_STATE_HOME || join(homedir(), ".local/state");
  try {
    const state = JSON.parse(await readFile(join(folder, "opencode/model.json"), "utf8"));
    return { favorites: names(state.favorite), recent: names(state.recent) };
  } catch {
    return { favorites: [], recent: [] };
  }
}

/** The models that a session has been on, the latest first. */
export function modelsUsed(history: History): string[] {
  const refs = history.flatMap((message) => {
    if (message.type === "model-switched") return [message.previous ?? [], message.model].flat();
    return message.type === "assistant" ? [message.model] : [];
  });
  return [...new Set(refs.map(nameOf).reverse())];
}

/** The history has the user's words apart from what the host adds in their role. */
export function spokenMessages(history: History): object[] {
  return history.slice(-messagesSent).flatMap((message) => {
    if (message.type === "user") return [{ role: "user", text: message.text }];
    if (message.type === "compaction" && "summary" in message)
      return [{ role: "assistant", text: message.summary }];
    if (message.type !== "assistant") return [];
    const texts = message.content.flatMap((part) => (part.type === "text" ? [part.text] : []));
    return [{ role: "assistant", text: texts.join("\n") }];
  });
}

export function hasImages(history: History): boolean {
  const isImage = (file: object): boolean => "mime" in file && /^image\//.test(String(file.mime));
  return history.some((message) => {
    if (message.type === "user") return message.files?.some(isImage);
    if (message.type !== "assistant") return false;
    return message.content.some(
      (part) =>
        part.type === "tool" && "content" in part.state && part.state.content?.some(isImage),
    );
  });
}

/** The state of the provider's prompt cache, as the last answered request left it. */
export function lastRequest(history: History): object {
  const last = history.findLast((message) => message.type === "assistant" && message.tokens);
  if (last?.type !== "assistant" || !last.tokens) return {};
  const { input, output, cache } = last.tokens;
  return {
    model: nameOf(last.model),
    tokens: input + output + cache.read + cache.write,
    idleSeconds: (Date.now() - (last.time.completed ?? last.time.created)) / 1000,
    // Between turns the host drops the reasoning of other models by itself.
    signedReasoning:
      last.finish === "tool-calls" &&
      last.content.some((part) => part.type === "reasoning" && part.native !== undefined),
  };
}
