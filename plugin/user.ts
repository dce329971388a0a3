import type { Plugin } from "@opencode/plugin";
import { contract, type Notice, type ReportCommand, type Show, type State } from "./contract.ts";
import { describe } from "./engine/connection.ts";

type Handler = (input: never, sessionID: string | undefined) => Promise<unknown>;

export interface Report extends ReportCommand {
  run(sessionID: string | undefined, argument: string): Promise<string>;
}

/** The channel to the user. Nothing sent through it reaches a model or the transcript. */
export class User {
  readonly state: State = {
    active: false,
    problems: [],
    toastProblems: true,
    commands: true,
    reports: [],
  };
  readonly reports = new Map<string, Report>();
  /** Texts that follow the engine's own in /jev-status. */
  readonly statusSections: ((sessionID: string | undefined) => Promise<string>)[] = [];
  readonly #handlers = new Map<string, Handler>();
  #emit?: (event: keyof typeof contract.events, data: Record<string, unknown>) => Promise<void>;

  static async connect(host: Plugin.Context): Promise<User> {
    const user = new User();
    const { events } = await host.rpc.register(contract, { ask: (input) => user.#ask(input) });
    user.#emit = (event, data) => events.emit(event, data);
    user.serve("state", async () => user.state);
    user.serve("report", async (input: { name: string; argument?: string }, sessionID) =>
      user.reports.get(input.name)?.run(sessionID, input.argument ?? ""),
    );
    return user;
  }

  /** Answers a request of the TUI half. */
  serve(name: string, handler: Handler): void {
    this.#handlers.set(name, handler);
  }

  /** Adds a slash command, a palette entry and an entry of `/discern` that show a text. */
  addReport(report: Report): void {
    const { run: _, ...command } = report;
    this.reports.set(report.name, report);
    this.state.reports.push(command);
  }

  /** Tells a TUI that is attached how the setup went. One that attaches later asks. */
  announce(): void {
    this.#send("state", this.state);
    // For whoever runs `opencode serve` with no TUI.
    for (const problem of this.state.problems) console.error(`discern: ${problem}`);
  }

  notify(notice: Notice): void {
    this.#send("notice", notice);
  }

  routed(sessionID: string): void {
    this.#send("routed", { sessionID });
  }

  show(show: Show): void {
    this.#send("show", show);
  }

  #send(event: keyof typeof contract.events, data: object): void {
    // With nobody listening there is nobody to tell of a failure either.
    this.#emit?.(event, pureJson(data)).catch(() => {});
  }

  async #ask(request: unknown): Promise<object> {
    const { name, input, sessionID } = request as {
      name: string;
      input: never;
      sessionID?: string;
    };
    try {
      const handler = this.#handlers.get(name);
      if (!handler) throw new Error(this.state.problems[0] ?? `discern has no view "${name}"`);
      return pureJson({ value: await handler(input, sessionID) });
    } catch (error) {
      return { error: describe(error) };
    }
  }
}

/** One undefined field fails the host's RPC. */
function pureJson(value: object): Record<string, unknown> {
  return JSON.parse(JSON.stringify(value));
}
