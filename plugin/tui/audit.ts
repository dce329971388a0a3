import type { AuditEntry } from "../contract.ts";
import type { Client } from "./client.ts";
import { bodyHeight, type Key, showFrame, text } from "./frame.ts";
import { createSignal, jsx } from "./runtime.ts";
import { showPage } from "./viewer.ts";

interface Filter {
  key: string;
  name: string;
  query: object;
}

const all: Filter = { key: "a", name: "all", query: {} };
const filters: Filter[] = [
  all,
  { key: "n", name: "anomalies", query: { severity: "warning" } },
  { key: "s", name: "screen", query: { kind: "screen" } },
  { key: "e", name: "errors", query: { kind: "error" } },
  { key: "p", name: "approvals", query: { kind: "approval" } },
  { key: "r", name: "scrub", query: { kind: "scrub" } },
  { key: "x", name: "config", query: { kind: "config" } },
];

const entriesShown = 200;

function releaseKey(client: Client, current: () => AuditEntry | undefined): Key {
  async function run(): Promise<void> {
    const id = current()?.release;
    if (!id) throw new Error("Nothing was removed here, so there is nothing to release.");
    const agreed = await client.tui.ui.dialog.confirm({
      title: "Release this passage?",
      message: "It was removed as unsafe. Once released, the agent can read it.",
    });
    if (!agreed) return;
    const message = await client.ask<string>("release", { id });
    client.toast({ severity: "success", title: "Released", message });
  }
  return { bind: "u", hint: "u release", run };
}

/** The project's audit log, oldest first, with the newest entry or the given one selected. */
export async function showAudit(client: Client, first = all, selectedId?: number): Promise<void> {
  const { theme } = client.tui;
  const height = bodyHeight(client) - 1;
  const [view, setView] = createSignal({ filter: first, entries: [] as AuditEntry[], index: 0 });
  const current = (): AuditEntry | undefined => view().entries[view().index];

  async function load(filter: Filter, id?: number): Promise<void> {
    const entries = await client.ask<AuditEntry[]>("audit", {
      ...filter.query,
      limit: entriesShown,
    });
    const index = entries.findIndex((entry) => entry.id === id);
    setView({ filter, entries, index: index < 0 ? entries.length - 1 : index });
  }

  function move(by: number): void {
    const { entries, index } = view();
    setView({ ...view(), index: Math.max(0, Math.min(entries.length - 1, index + by)) });
  }

  function rows(): string {
    const { entries, index, filter } = view();
    if (entries.length === 0) return `Nothing is recorded under "${filter.name}" in this project.`;
    const top = Math.max(0, Math.min(index - Math.floor(height / 2), entries.length - height));
    const shown = entries.slice(top, top + height);
    return shown.map((entry) => `${entry === current() ? "›" : " "} ${entry.line}`).join("\n");
  }

  function expand(): void {
    const entry = current();
    if (!entry) return;
    const back = {
      bind: "backspace,left,return",
      hint: "← back",
      run: () => showAudit(client, view().filter, entry.id),
    };
    const keys = entry.release ? [releaseKey(client, current), back] : [back];
    showPage(client, { title: `Audit entry ${entry.id}`, text: entry.text, keys });
  }

  await load(first, selectedId);
  showFrame(client, {
    title: () =>
      `Audit log · ${view().filter.name} · ${view().index + 1} of ${view().entries.length}`,
    body: () =>
      jsx("box", { height, children: text(rows, { fg: theme.text.base, wrapMode: "none" }) }),
    keys: [
      ...filters.map((filter) => ({
        bind: filter.key,
        hint: `${filter.key} ${filter.name}`,
        run: () => load(filter),
      })),
      { bind: "j,down", run: () => move(1) },
      { bind: "k,up", run: () => move(-1) },
      { bind: "pagedown", run: () => move(height) },
      { bind: "pageup", run: () => move(-height) },
      { bind: "g,home", run: () => move(-entriesShown) },
      { bind: "shift+g,end", run: () => move(entriesShown) },
      { bind: "d", hint: "d newest", run: () => load(view().filter) },
      { bind: "return", hint: "enter details", run: expand },
      { bind: "y", hint: "y copy", run: () => client.copy(current()?.text ?? "") },
      {
        bind: "c",
        hint: "c copy all",
        run: () =>
          client.copy(
            view()
              .entries.map((entry) => entry.line)
              .join("\n"),
          ),
      },
      releaseKey(client, current),
    ],
  });
}
