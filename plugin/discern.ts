import type { Plugin } from "@opencode/plugin";
import { Conversations } from "./conversations.ts";
import type { CallOptions, HostMethods } from "./engine/connection.ts";
import type { Engine, Options, Scope } from "./engine/engine.ts";
import type { User } from "./user.ts";

export interface ToolDefinition {
  name: string;
  description: string;
  input: { type: "object"; properties: Record<string, object>; required?: string[] };
  /** Whether it works with the present settings. */
  available: boolean;
}

/** What the engine offers a host under one set of options. */
export interface Profile {
  tools: ToolDefinition[];
  websearch: ToolDefinition;
  webfetch: ToolDefinition;
  searchProvider?: { id: string; name: string; setDefault: boolean };
  /** What is wrong with the settings, and whether the user wants a toast of it. */
  problems: string[];
  toastProblems: boolean;
  /** Whether each feature is on, by its settings key. */
  enabled: Record<string, boolean>;
}

export interface Request extends CallOptions {
  sessionID?: string;
  /** Options laid over the conversation's for this call. */
  options?: Options;
}

/** A part of the plugin: registers its hooks, tools and commands. */
export type Feature = (discern: Discern) => Promise<void>;

export const offForProcess = !/^(|0|false|no)$/i.test(process.env.DISCERN_OFF ?? "");

/** What every feature is given: one project's host, engine, user and conversations. */
export class Discern {
  readonly host: Plugin.Context;
  readonly engine: Engine;
  readonly user: User;
  readonly conversations: Conversations;
  readonly scope: Scope;
  /** Requests that the engine may make of the host during any call. */
  readonly hostMethods: HostMethods = {};
  readonly #closing = new AbortController();
  /** Aborted when the host unloads the plugin. */
  readonly closed: AbortSignal = this.#closing.signal;
  /** Set before any feature starts. */
  profile!: Profile;

  constructor(host: Plugin.Context, engine: Engine, user: User, options: Options) {
    this.host = host;
    this.engine = engine;
    this.user = user;
    this.conversations = new Conversations(host);
    this.scope = { root: host.location.directory, options };
  }

  close(): Promise<void> {
    this.#closing.abort();
    return this.engine.close();
  }

  /** Whether the user has switched discern off for this session's conversation. */
  async isOff(sessionID: string): Promise<boolean> {
    return offForProcess || (await this.conversations.of(sessionID)).off === true;
  }

  /** Runs an operation of the engine for this project. */
  async call<Reply>(operation: string, input: object, request: Request = {}): Promise<Reply> {
    const { sessionID, signal } = request;
    const conversation = sessionID ? await this.conversations.of(sessionID) : undefined;
    const options = { ...this.scope.options, ...conversation?.options, ...request.options };
    return this.engine.call({ ...this.scope, options }, conversation?.id, operation, input, {
      signal,
      host: { ...this.hostMethods, ...request.host },
    });
  }
}
