import type { SessionCompaction, SessionRequest } from "@opencode/plugin/promise/session";
import type { Discern, Feature } from "./discern.ts";
import { Recent } from "./recent.ts";
import { type Row, requestRows, storedHistory, type ToolResult } from "./transcript.ts";

/** Shortened tool results, by the id of their call. */
type Texts = Record<string, string>;

interface Outcome {
  reason: string;
  texts?: Texts;
  summary?: string;
}

const sessionsKept = 32;

export const compactionKey = (sessionID: string): string => `compaction/1/${sessionID}`;

function withText(result: ToolResult, text: string): ToolResult {
  if (result.type !== "content") {
    return { type: result.type === "error" ? "error" : "text", value: text };
  }
  const files = result.value.filter((entry) => entry.type !== "text");
  return { type: "content", value: [{ type: "text", text }, ...files] };
}

function apply({ messages }: SessionRequest, texts: Texts): void {
  for (const part of messages.flatMap(({ content }) => [...content])) {
    if (part.type !== "tool-result" || !Object.hasOwn(texts, part.id)) continue;
    Object.assign(part, { result: withText(part.result, texts[part.id] as string) });
  }
}

/**
 * The host's history is left as it is. The same texts are laid over every request until the next
 * batch, so they hold for any model and keep its prompt cache warm.
 */
class Compactor {
  readonly #discern: Discern;
  readonly #texts = new Recent<Texts>(sessionsKept);

  constructor(discern: Discern) {
    this.#discern = discern;
  }

  async textsOf(sessionID: string): Promise<Texts> {
    const known = this.#texts.get(sessionID);
    if (known) return known;
    const stored = await this.#discern.host.storage.get(compactionKey(sessionID));
    return this.#texts.get(sessionID) ?? this.#texts.set(sessionID, (stored ?? {}) as Texts);
  }

  /** One batch, on top of the earlier ones. */
  async prune(sessionID: string, trigger: "idle" | "command"): Promise<string> {
    const { rows, model } = await storedHistory(this.#discern, sessionID);
    const earlier = await this.textsOf(sessionID);
    const live: Texts = {};
    const messages = rows.map((row) => {
      const text = row.role === "tool" && row.id ? earlier[row.id] : undefined;
      if (text === undefined) return row;
      live[row.id as string] = text;
      return { ...row, text };
    });
    const { reason, texts = {} } = await this.#ask(sessionID, trigger, messages, model);
    if (Object.keys(texts).length > 0) {
      await this.#discern.host.storage.set(compactionKey(sessionID), { ...live, ...texts });
      this.#texts.set(sessionID, { ...live, ...texts });
    }
    return reason;
  }

  /** The host is about to summarise. It loses its cache anyway, so this starts from whole results. */
  async beforeSummary(request: SessionCompaction): Promise<void> {
    const { sessionID, model } = request;
    const { rows } = await storedHistory(this.#discern, sessionID);
    const outcome = await this.#ask(sessionID, "host", requestRows(request, rows), model);
    apply(request, { ...(await this.textsOf(sessionID)), ...outcome.texts });
    if (outcome.summary === undefined) return;
    // The summary covers the recent messages too, which the host would otherwise repeat.
    request.result = { summary: outcome.summary, metadata: { keepID: null, recent: "" } };
  }

  async #ask(
    sessionID: string,
    trigger: string,
    messages: Row[],
    model?: { providerID: string; id: string },
  ): Promise<Outcome> {
    const { data } = await this.#discern.host.model.list();
    const listed = data.find(
      (each) => each.providerID === model?.providerID && each.id === model.id,
    );
    const window = listed?.limit.context || undefined;
    return this.#discern.call("compact_conversation", { messages, trigger, window }, { sessionID });
  }
}

export const compaction: Feature = async (discern) => {
  const { host, user, profile } = discern;
  if (!profile.enabled.compaction) return;
  const compactor = new Compactor(discern);

  for (const hook of ["context", "generate"] as const) {
    await host.session.hook(hook, async (request) => {
      apply(request, await compactor.textsOf(request.sessionID));
    });
  }

  // If either of these fails, nothing changes and the host goes on as it would have.
  await host.session.hook("compaction", async (request) => {
    if (await discern.isOff(request.sessionID)) return;
    await compactor.beforeSummary(request).catch(() => {});
  });
  await host.session.hook("experimental.idle", async ({ sessionID }) => {
    if (await discern.isOff(sessionID)) return;
    await compactor.prune(sessionID, "idle").catch(() => {});
  });

  user.addReport({
    name: "jev-compact",
    title: "Shorten old tool results",
    run: async (sessionID) =>
      sessionID ? compactor.prune(sessionID, "command") : "Open a conversation first.",
  });
};
