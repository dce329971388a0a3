import type { SessionRequest } from "@opencode/plugin/promise/session";
import { Error as ToolError } from "@opencode/plugin/promise/tool";
import type { Discern, Feature } from "./discern.ts";
import type { Connection } from "./engine/connection.ts";
import { type Item, places } from "./history.ts";
import { confirm } from "./permissions.ts";
import { Recent } from "./recent.ts";

interface Restoration {
  verdict: "silent" | "ask" | "refuse";
  reason: string;
  input?: unknown;
}

/** Null stands for an item with no secret in it. */
type Masked = { original: Item; masked: Item } | null;

/**
 * How each item of a session's history was masked. Reusing that keeps earlier messages the same
 * bytes from step to step, and sends the engine only what is new.
 */
interface Memory {
  items: Map<string, Masked>;
  /** The engine that has seen the originals. */
  connection: Connection;
}

const sessionsKept = 32;
const placeholderPrefix = "MASKED_";

class Masker {
  readonly #discern: Discern;
  readonly #memories = new Recent<Memory>(sessionsKept);
  #notice = "";

  constructor(discern: Discern) {
    this.#discern = discern;
  }

  /** Masks a request in place. Only the agent's own steps hold the whole history. */
  async mask(request: SessionRequest, kind: "step" | "other"): Promise<void> {
    const { sessionID } = request;
    const off = await this.#discern.isOff(sessionID);
    const memory =
      this.#memories.get(sessionID) ??
      this.#memories.set(sessionID, {
        items: new Map(),
        connection: this.#discern.engine.connection,
      });
    const keyed = places(request).map((place) => {
      return { ...place, key: place.item.text ?? `\0${JSON.stringify(place.item.value)}` };
    });

    const items = new Map<string, Masked>();
    const unseen = new Map<string, Item>();
    for (const { key, item } of keyed) {
      const known = memory.items.get(key);
      if (known === undefined) unseen.set(key, item);
      else items.set(key, known);
    }
    // Switching off does not hand the model what was masked until then.
    if (unseen.size > 0 && !off) {
      await this.remind(sessionID);
      const replies = await this.#send(sessionID, [...unseen.values()]);
      [...unseen].forEach(([key, original], index) => {
        const masked = replies[index];
        items.set(key, masked ? { original, masked } : null);
      });
    }
    if (kind === "step") memory.items = items;

    for (const { key, replace } of keyed) {
      const known = items.get(key);
      if (known) replace(known.masked);
    }
    if (this.#notice) request.system.push({ type: "text", text: this.#notice });
  }

  /** Shows a restarted engine the secrets that are in no file, such as those the user pasted. */
  async remind(sessionID: string): Promise<void> {
    const memory = this.#memories.get(sessionID);
    const { connection } = this.#discern.engine;
    if (!memory || memory.connection === connection) return;
    await this.#send(
      sessionID,
      [...memory.items.values()].flatMap((known) => known?.original ?? []),
    );
    memory.connection = connection;
  }

  async #send(sessionID: string, items: Item[]): Promise<(Item | null)[]> {
    const reply = await this.#discern.call<{ items: (Item | null)[]; notice: string }>(
      "mask",
      { items },
      { sessionID },
    );
    this.#notice = reply.notice;
    return reply.items;
  }
}

export const secrets: Feature = async (discern) => {
  const { host, profile } = discern;
  const masker = new Masker(discern);

  if (profile.enabled.scrub) {
    await host.session.hook("context", (request) => masker.mask(request, "step"));
    for (const hook of ["title", "compaction", "generate"] as const) {
      await host.session.hook(hook, (request) => masker.mask(request, "other"));
    }
  }

  // What the user types is consent; what an agent tells a subagent is not.
  await host.session.hook("prompt", async ({ sessionID, prompt }) => {
    const { id } = await discern.conversations.of(sessionID);
    if (id !== sessionID || (await discern.isOff(sessionID))) return;
    // Without this the user is merely asked once more; throwing would lose the prompt.
    await discern.call("user_prompt", { text: prompt.text }, { sessionID }).catch(() => {});
  });

  // Registered whatever the settings: placeholders already handed out must still restore.
  await host.tool.hook("execute.before", async (event) => {
    const { tool, sessionID, input } = event;
    // A script's placeholders are restored in the calls that it makes.
    if (tool === "execute" || !JSON.stringify(input ?? null).includes(placeholderPrefix)) return;
    const restore = async (confirmed: boolean): Promise<Restoration> => {
      await masker.remind(sessionID);
      return discern.call("restore", { tool, input, confirmed }, { sessionID });
    };
    let restoration = await restore(false);
    if (restoration.verdict === "ask") {
      await confirm(discern, event, restoration.reason);
      restoration = await restore(true);
    }
    if (restoration.verdict !== "silent") throw new ToolError({ message: restoration.reason });
    event.input = restoration.input ?? input;
  });
};
