import type { Client } from "./client.ts";
import { text } from "./frame.ts";
import { createEffect, createSignal, type JSX, jsx, onCleanup } from "./runtime.ts";

/** Shows the entry, model and effort of the session on screen. It asks, so nothing is missed. */
export function showFooter(client: Client): () => void {
  const { tui } = client;

  function Footer(): JSX.Element {
    const [summary, setSummary] = createSignal("");
    let latest = 0;
    async function refresh(): Promise<void> {
      const asked = ++latest;
      const answer = await client.ask<string>("route").catch(() => "");
      if (asked === latest) setSummary(answer);
    }
    createEffect(() => {
      // Read here, so that another session or a pick by hand refreshes it.
      void tui.data.session.get(client.sessionID ?? "")?.model?.id;
      void refresh();
    });
    onCleanup(client.on("routed", refresh));
    onCleanup(tui.data.on("server.connected", refresh));
    return text(summary, { fg: tui.theme.text.muted, wrapMode: "none" });
  }
  return tui.ui.slot({ append: "prompt.footer.status", render: () => jsx(Footer) });
}
