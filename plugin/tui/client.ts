import type { Plugin } from "@opencode/plugin/tui";
import { contract, type Notice, type Show, type State } from "../contract.ts";

interface Events {
  notice: Notice;
  routed: { sessionID: string };
  show: Show;
  state: State;
}

/** The TUI's context, and its line to the server half of the project on screen. */
export class Client {
  readonly tui: Plugin.Context;

  constructor(tui: Plugin.Context) {
    this.tui = tui;
  }

  get sessionID(): string | undefined {
    const route = this.tui.ui.router.current();
    return route.type === "session" ? route.sessionID : undefined;
  }

  get location(): NonNullable<Plugin.Context["location"]> {
    const { data, location } = this.tui;
    return data.session.get(this.sessionID ?? "")?.location ?? location ?? data.location.default();
  }

  async ask<Value>(name: string, input: object = {}): Promise<Value> {
    const { sessionID, location } = this;
    const request = JSON.parse(JSON.stringify({ name, input, sessionID }));
    const reply = await this.tui.client.rpc(contract).ask(request, { location });
    const { value, error } = reply as { value: Value; error?: string };
    if (error) throw new Error(error);
    return value;
  }

  /** Listens to this project only; the server sends the events of all. */
  on<Name extends keyof Events>(name: Name, listener: (data: Events[Name]) => void): () => void {
    return this.tui.client.rpc(contract).events.on(name, (event) => {
      if (event.location.directory !== this.location.directory) return;
      listener(event.data as unknown as Events[Name]);
    });
  }

  toast({ severity, title, message, conversation }: Notice): void {
    this.tui.ui.toast.show({
      variant: severity,
      title,
      message,
      sessionID: conversation || undefined,
    });
  }

  /** Runs something that the user asked for, and shows its failure. */
  async attempt(action: () => Promise<unknown>): Promise<void> {
    try {
      await action();
    } catch (error) {
      const message = (error as { message?: string }).message ?? String(error);
      this.toast({ severity: "error", title: "discern", message });
    }
  }

  copy(text: string): void {
    const sent = this.tui.renderer.copyToClipboardOSC52(text);
    const message = sent ? "Copied" : "This terminal does not let programs copy (OSC 52)";
    this.toast({ severity: sent ? "info" : "warning", title: "discern", message });
  }
}
