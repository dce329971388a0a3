import type { Plugin } from "@opencode/plugin";

/** What the engine adds to the host's model picker. */
export interface Entries {
  provider: string;
  entries: { id: string; name: string }[];
  levels: string[];
  /** Whether the effort of hand-picked models is routed too. */
  always: boolean;
}

type Addition = Parameters<
  Parameters<Parameters<Plugin.Context["provider"]["transform"]>[0]>[0]["add"]
>[0];

export async function addEntries(host: Plugin.Context, listed: Entries): Promise<void> {
  if (listed.entries.length === 0) return;
  const info = {
    id: listed.provider,
    name: "discern",
    activation: "enabled",
    package: "@opencode/ai/providers/openai-compatible",
    // No such scheme exists, so a request that reaches an entry fails without leaving the process.
    settings: { baseURL: "discern-entry://pick-a-model", apiKey: "none" },
  };
  const models = listed.entries.map(({ id, name }) => ({
    id,
    modelID: id,
    providerID: listed.provider,
    name,
    capabilities: { tools: true, input: ["text", "image", "pdf"], output: ["text"] },
    variants: listed.levels.map((level) => ({ id: level })),
    // With no model configured the host takes the newest, which must never be an entry.
    time: { released: -1 },
    cost: [],
    status: "active",
    enabled: true,
    // The real model's limit decides when to compact.
    limit: { context: 10_000_000, output: 32_000 },
  }));
  // The host's ids are branded strings, which only its own runtime can make.
  await host.provider.transform((editor) => editor.add({ info, models } as unknown as Addition));
}
