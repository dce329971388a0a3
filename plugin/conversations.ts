import type { Plugin } from "@opencode/plugin";
import type { Options } from "./engine/engine.ts";
import { Recent } from "./recent.ts";

/** What the user chose for one conversation. */
export interface Choices {
  off?: boolean;
  /** The name of the judge picked with /jev-models. */
  judge?: string;
  /** Options laid over the project's, such as those that select that judge. */
  options?: Options;
}

/** A session of the user's together with those of its subagents. */
export interface Conversation extends Choices {
  /** The id of the user's session. */
  id: string;
}

const sessionsKept = 1000;

export class Conversations {
  readonly #host: Plugin.Context;
  readonly #bySession = new Recent<string>(sessionsKept);
  readonly #byId = new Recent<Conversation>(sessionsKept);

  constructor(host: Plugin.Context) {
    this.#host = host;
  }

  async of(sessionID: string): Promise<Conversation> {
    const id = await this.#root(sessionID);
    const known = this.#byId.get(id);
    if (known) return known;
    const stored = (await this.#host.storage.get(`conversation/${id}`)) as Choices | undefined;
    return this.#byId.get(id) ?? this.#byId.set(id, { ...stored, id });
  }

  /** Records choices; they survive a restart. */
  async choose(sessionID: string, choices: Choices): Promise<void> {
    const conversation = { ...(await this.of(sessionID)), ...choices };
    this.#byId.set(conversation.id, conversation);
    await this.#host.storage.set(
      `conversation/${conversation.id}`,
      JSON.parse(JSON.stringify(conversation)),
    );
  }

  forget(id: string): Promise<void> {
    return this.#host.storage.remove(`conversation/${id}`);
  }

  async #root(sessionID: string): Promise<string> {
    const known = this.#bySession.get(sessionID);
    if (known) return known;
    const { parentID } = await this.#host.session.get({ sessionID });
    return this.#bySession.set(sessionID, parentID ? await this.#root(parentID) : sessionID);
  }
}
