import type { ScrollBoxRenderable } from "@opentui/core";
import type { Client } from "./client.ts";
import { bodyHeight, type Key, showFrame, text } from "./frame.ts";
import { createSignal, jsx } from "./runtime.ts";

export interface Page {
  title: string;
  text: string;
  reload?(): Promise<string>;
  keys?: Key[];
}

/** Shows a text that can be scrolled and copied. */
export function showPage(client: Client, page: Page): void {
  const [content, setContent] = createSignal(page.text);
  const height = bodyHeight(client);
  const { reload } = page;
  let box: ScrollBoxRenderable | undefined;
  showFrame(client, {
    title: () => page.title,
    body: () =>
      jsx("scrollbox", {
        height,
        ref: (element: ScrollBoxRenderable) => {
          box = element;
        },
        children: text(content, { fg: client.tui.theme.text.base }),
      }),
    keys: [
      { bind: "j,down", hint: "j/k scroll", run: () => box?.scrollBy(1) },
      { bind: "k,up", run: () => box?.scrollBy(-1) },
      { bind: "pagedown,space", run: () => box?.scrollBy(height - 1) },
      { bind: "pageup", run: () => box?.scrollBy(1 - height) },
      { bind: "g,home", run: () => box?.scrollTo(0) },
      { bind: "shift+g,end", run: () => box?.scrollTo(box.scrollHeight) },
      { bind: "c,y", hint: "c copy", run: () => client.copy(content()) },
      ...(reload ? [{ bind: "r", hint: "r refresh", run: () => reload().then(setContent) }] : []),
      ...(page.keys ?? []),
    ],
  });
}
