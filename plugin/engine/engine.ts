import type { Notice } from "../contract.ts";
import { type CallOptions, Connection, EngineError } from "./connection.ts";

export type Options = Record<string, unknown>;

/** A project's folder and the options that it is served with. */
export interface Scope {
  root: string;
  options: Options;
}

interface Opened {
  project: number;
  /** What was wrong with the options. The engine left those out. */
  problems: string[];
}

/** One child for every project that uses the same program. */
interface Shared {
  users: number;
  connection?: Connection;
}

// OpenCode evaluates a local plugin's modules once per project, so module state is not shared.
const registry = globalThis as { [key: symbol]: Map<string, Shared> | undefined };
const registryKey = Symbol.for("discern.engines");

const openTimeoutMs = 15_000;

/** One plugin instance's use of the shared engine. */
export class Engine {
  readonly #binary: string;
  readonly #notify: (notice: Notice) => void;
  readonly #shared: Shared;
  readonly #opened = new Map<string, { connection: Connection; reply: Promise<Opened> }>();

  constructor(binary: string, notify: (notice: Notice) => void) {
    this.#notify = notify;
    registry[registryKey] ??= new Map();
    this.#binary = binary;
    this.#shared = registry[registryKey].get(binary) ?? { users: 0 };
    this.#shared.users++;
    registry[registryKey].set(binary, this.#shared);
  }

  /** The running child, started if need be. A new one has forgotten what was only in memory. */
  get connection(): Connection {
    if (!this.#shared.connection || this.#shared.connection.exited) {
      this.#shared.connection = new Connection(this.#binary);
    }
    return this.#shared.connection;
  }

  open(scope: Scope, connection: Connection = this.connection): Promise<Opened> {
    const key = JSON.stringify(scope);
    const known = this.#opened.get(key);
    if (known?.connection === connection) return known.reply;
    const signal = AbortSignal.timeout(openTimeoutMs);
    const reply = connection.call<Opened>("open", scope, { signal });
    this.#opened.set(key, { connection, reply });
    reply.then(
      ({ project }) => connection.listeners.set(project, this.#notify),
      () => this.#opened.get(key)?.reply === reply && this.#opened.delete(key),
    );
    return reply;
  }

  /** Runs an operation. If the engine dies, it is restarted and the call repeated once. */
  async call<Reply>(
    scope: Scope,
    conversation: string | undefined,
    operation: string,
    request: object,
    options: CallOptions,
  ): Promise<Reply> {
    for (let attempt = 1; ; attempt++) {
      const { connection } = this;
      try {
        const { project } = await this.open(scope, connection);
        const params = { ...request, _meta: { project, conversation } };
        return await connection.call<Reply>(operation, params, options);
      } catch (error) {
        if (!connection.exited || error !== connection.exited) throw error;
        if (attempt === 1) continue;
        throw new EngineError(`discern's engine stopped twice (${connection.exited.message})`);
      }
    }
  }

  async close(): Promise<void> {
    if (--this.#shared.users === 0) {
      this.#shared.connection?.close();
      this.#shared.connection = undefined;
      return;
    }
    const closing = [...this.#opened.values()].map(async ({ connection, reply }) => {
      const { project } = await reply;
      connection.listeners.delete(project);
      await connection.call("close", { project });
    });
    await Promise.allSettled(closing);
  }
}
