import type { JudgeModel } from "../contract.ts";
import type { Client } from "./client.ts";
import { showPage } from "./viewer.ts";

interface Searches {
  /** Newest first. */
  searches: { query: string; summary: string; text: string }[];
  /** Why there are none. */
  reason?: string;
}

export async function pickSearch(client: Client): Promise<void> {
  const { dialog } = client.tui.ui;
  const { searches, reason = "" } = await client.ask<Searches>("searches");
  if (searches.length === 0) return dialog.alert({ title: "No searches yet", message: reason });
  const search = await dialog.select({
    title: "Recent searches",
    options: searches.map((value) => ({ title: value.query, description: value.summary, value })),
  });
  const back = { bind: "backspace,left", hint: "← back", run: () => pickSearch(client) };
  if (search) showPage(client, { title: search.query, text: search.text, keys: [back] });
}

export async function pickJudge(client: Client): Promise<void> {
  const { models, current } = await client.ask<{ models: JudgeModel[]; current: string }>("models");
  const id = await client.tui.ui.dialog.select({
    title: "Judge for this conversation",
    current,
    options: models.map(({ id, description }) => ({ title: id, description, value: id })),
  });
  if (!id) return;
  client.toast({ severity: "success", title: "Judge", message: await client.ask("pin", { id }) });
}
