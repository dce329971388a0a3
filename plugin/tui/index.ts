import type { Plugin } from "@opencode/plugin/tui";
import type { ReportCommand, Show, State } from "../contract.ts";
import { showAudit } from "./audit.ts";
import { Client } from "./client.ts";
import { showFooter } from "./footer.ts";
import { pickJudge, pickSearch } from "./pickers.ts";
import { showReasons } from "./reasons.ts";
import { createEffect, createMemo, createRoot, createSignal, on, onCleanup } from "./runtime.ts";
import { showPage } from "./viewer.ts";

interface Command {
  name: string;
  title: string;
  /** Its name after `/discern`, where that is not `name` without "jev-". */
  word?: string;
  /** False where the server half has the slash command. */
  slash: boolean;
  run(): Promise<unknown>;
}

function reportCommand(client: Client, { name, title, argument }: ReportCommand): Command {
  async function run(): Promise<void> {
    const answer =
      argument && (await client.tui.ui.dialog.prompt({ title, placeholder: argument }));
    if (argument && !answer) return;
    const reload = (): Promise<string> => client.ask("report", { name, argument: answer });
    showPage(client, { title, text: await reload(), reload });
  }
  return { name, title, slash: !argument, run };
}

function listCommands(client: Client, state: State): Command[] {
  if (!state.active) {
    const message = state.problems.join("\n\n") || "DISCERN_OFF is set.";
    const run = (): Promise<void> => client.tui.ui.dialog.alert({ title: "discern", message });
    return ["discern", "jev-status"].map((name) => ({
      name,
      title: "Why inactive?",
      slash: true,
      run,
    }));
  }
  return [
    ...state.reports.map((report) => reportCommand(client, report)),
    { name: "jev-audit", title: "Audit log", slash: true, run: () => showAudit(client) },
    {
      name: "langsearch",
      word: "searches",
      title: "Search traces",
      slash: true,
      run: () => pickSearch(client),
    },
    { name: "jev-models", title: "Choose the judge", slash: true, run: () => pickJudge(client) },
    ...["off", "on"].map((name) => ({
      name,
      title: `Switch ${name} for this conversation`,
      slash: false,
      run: () => client.ask("switch", { state: name }),
    })),
  ];
}

function wordOf(command: Command): string {
  return command.word ?? command.name.replace(/^jev-/, "");
}

/** Carries out `/discern WORD`; with no word, or an unknown one, offers the menu. */
async function show(client: Client, commands: Command[], request: Show): Promise<unknown> {
  const named = commands.find((command) =>
    [command.name, wordOf(command)].includes(request.command),
  );
  if (named && request.text) return showPage(client, { title: named.title, text: request.text });
  if (named) return named.run();
  const chosen = await client.tui.ui.dialog.select({
    title: request.command ? `discern has no "${request.command}"` : "discern",
    options: commands.map((value) => ({ title: value.title, footer: wordOf(value), value })),
  });
  return chosen?.run();
}

/** The state of the project on screen. Its problems are toasted when they change. */
function followState(client: Client): { state(): State | undefined; stop(): void } {
  const [state, setState] = createSignal<State>();
  function update(next: State): void {
    const message = next.problems.join("\n");
    const isNews = message !== "" && message !== state()?.problems.join("\n");
    setState(next);
    if (!isNews || !next.toastProblems) return;
    client.tui.ui.toast.show({ variant: "error", title: "discern", message, duration: 15_000 });
  }
  return createRoot((dispose) => {
    const directory = createMemo(() => client.location.directory);
    createEffect(
      on(directory, () => client.attempt(() => client.ask<State>("state").then(update))),
    );
    onCleanup(client.on("state", update));
    return { state, stop: dispose };
  });
}

export default {
  id: "discern.tui",
  setup(tui) {
    const client = new Client(tui);
    const { state, stop } = followState(client);
    const commands = (): Command[] => {
      const known = state();
      return known ? listCommands(client, known) : [];
    };

    tui.keymap.layer(() => ({
      mode: "global",
      commands: commands().map(({ name, title, slash, run }) => ({
        id: `discern.${name}`,
        title: `discern: ${title}`,
        group: "discern",
        enabled: state()?.commands,
        palette: true,
        ...(slash && { slash: { name } }),
        run: () => client.attempt(run),
      })),
    }));

    const stops = [
      stop,
      showReasons(client),
      showFooter(client),
      client.on("notice", (notice) => client.toast(notice)),
      client.on("show", (request) => {
        if ((client.sessionID ?? request.sessionID) !== request.sessionID) return;
        void client.attempt(() => show(client, commands(), request));
      }),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  },
} satisfies Plugin.Definition;
