import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";

/** A failure that the engine reported; its message names the cause and the remedy. */
export class EngineError extends Error {
  override name = "EngineError";
}

/** A connection is shared by copies of this module, so `instanceof` would not do. */
export function isEngineError(error: unknown): error is EngineError {
  return (error as Error | undefined)?.name === "EngineError";
}

/** Answers to the requests that the engine may make while it serves a call, by method. */
export type HostMethods = Record<string, (params: never) => Promise<unknown>>;

export interface CallOptions {
  signal?: AbortSignal;
  host?: HostMethods;
}

interface Pending extends CallOptions {
  resolve(result: never): void;
  reject(error: unknown): void;
  /** What a host method threw. The host knows its own errors, such as a declined permission. */
  hostError?: unknown;
}

interface Message {
  id?: number;
  method?: string;
  params?: { call: number; value: never; project: number };
  result?: never;
  error?: { message: string };
}

const stderrKept = 2000;
/** The engine skips a longer line unread, so it could not say which request it refused. */
const maxLineMiB = 64;

/** JSON.stringify escapes lone surrogates, which are not text and which the engine refuses. */
function serialize(message: object): string {
  const line = JSON.stringify({ jsonrpc: "2.0", ...message });
  if (!line.includes("\\ud")) return line;
  return line.replace(/\\\\|\\ud[89a-f]../g, (found) => (found === "\\\\" ? found : "\ufffd"));
}

/** One `discern rpc` child and the JSON-RPC spoken with it. */
export class Connection {
  /** Why the child is gone, once it is. Its calls fail with this very error. */
  exited?: EngineError;
  /** Who receives each open project's notices. */
  readonly listeners = new Map<number, (notice: never) => void>();
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #pending = new Map<number, Pending>();
  #lastId = 0;

  constructor(binary: string) {
    this.#child = spawn(binary, ["rpc"]);
    let stderr = "";
    let partial = "";
    this.#child.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-stderrKept);
    });
    this.#child.stdout.setEncoding("utf8").on("data", (text: string) => {
      const lines = text.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const line of lines) this.#receive(line);
    });
    // A broken pipe is followed by "close", which knows more.
    this.#child.stdin.on("error", () => {});
    this.#child.on("error", (error) => this.#end(error.message));
    this.#child.on("close", (code, signal) => {
      const lastWords = stderr.trim().split("\n").at(-1);
      this.#end([signal ?? `exit status ${code}`, lastWords].filter(Boolean).join(": "));
    });
  }

  call<Reply>(method: string, params: object, options: CallOptions = {}): Promise<Reply> {
    const id = ++this.#lastId;
    const cancel = (): void => {
      this.#pending.get(id)?.reject(options.signal?.reason);
      this.#send({ method: "$/cancel", params: { id } });
    };
    return new Promise<Reply>((resolve, reject) => {
      options.signal?.throwIfAborted();
      if (this.exited) throw this.exited;
      this.#pending.set(id, { ...options, resolve, reject });
      options.signal?.addEventListener("abort", cancel);
      this.#send({ id, method, params });
    }).finally(() => {
      this.#pending.delete(id);
      options.signal?.removeEventListener("abort", cancel);
    });
  }

  /** The engine exits when its input closes. */
  close(): void {
    this.#child.stdin.end();
  }

  #send(message: object): void {
    const line = Buffer.from(`${serialize(message)}\n`);
    if (line.length > maxLineMiB * 2 ** 20) {
      throw new EngineError(`discern cannot check more than ${maxLineMiB} MiB at once`);
    }
    if (!this.exited) this.#child.stdin.write(line);
  }

  #end(cause: string): void {
    this.exited ??= new EngineError(cause);
    for (const pending of this.#pending.values()) pending.reject(this.exited);
  }

  #receive(line: string): void {
    let message: Message;
    try {
      message = JSON.parse(line);
    } catch {
      this.#end("its output is not JSON-RPC");
      this.#child.kill();
      return;
    }
    const { id, method, params, result, error } = message;
    if (method && params) {
      if (id === undefined) this.listeners.get(params.project)?.(params as never);
      else void this.#answer(id, method, params.value, this.#pending.get(params.call));
      return;
    }
    const pending = this.#pending.get(id ?? 0);
    if (error) pending?.reject(pending.hostError ?? new EngineError(error.message));
    else pending?.resolve(result as never);
  }

  async #answer(id: number, method: string, params: never, call?: Pending): Promise<void> {
    try {
      const handler = call?.host?.[method];
      if (!handler) throw new EngineError(`the host cannot answer "${method}" here`);
      this.#send({ id, result: (await handler(params)) ?? null });
    } catch (error) {
      if (call && !isEngineError(error)) call.hostError = error;
      this.#send({ id, error: { code: -32000, message: describe(error) } });
    }
  }
}

export function describe(error: unknown): string {
  return (error as { message?: string } | undefined)?.message || String(error);
}
