// OpenCode compiles JSX only for a plugin in a local folder, so these views call the runtime
// themselves. A prop is reactive when it is a getter.

import type { Client } from "./client.ts";
import { type JSX, jsx } from "./runtime.ts";

export interface Key {
  /** Alternatives are separated by commas. */
  bind: string;
  /** Shown in the footer. */
  hint?: string;
  run(): unknown;
}

export interface Frame {
  title(): string;
  body(): JSX.Element;
  keys: Key[];
  onClose?(): void;
}

/** The lines that a dialog's body has. */
export function bodyHeight({ tui }: Client): number {
  return Math.max(5, Math.floor(tui.renderer.height * 0.8) - 7);
}

export function text(content: () => string, props: Record<string, unknown>): JSX.Element {
  const children = { get: content, enumerable: true };
  return jsx("text", Object.defineProperty(props, "children", children));
}

/** Shows a wide dialog with a title, a body and a footer that names its keys. */
export function showFrame(client: Client, frame: Frame): void {
  const { ui, keymap, theme } = client.tui;
  const keys = [...frame.keys, { bind: "q", hint: "esc close", run: () => ui.dialog.clear() }];
  const hints = keys.flatMap((key) => key.hint ?? []).join(" · ");

  function Dialog(): JSX.Element {
    keymap.layer(() => ({
      mode: "global",
      priority: 100,
      commands: keys.map(({ bind, run }) => ({
        bind,
        run: () => client.attempt(async () => run()),
      })),
    }));
    return jsx("box", {
      paddingLeft: 2,
      paddingRight: 2,
      paddingBottom: 1,
      gap: 1,
      children: [
        text(frame.title, { fg: theme.text.base, wrapMode: "none" }),
        frame.body(),
        text(() => hints, { fg: theme.text.muted }),
      ],
    });
  }
  ui.dialog.show(() => jsx(Dialog), frame.onClose);
  ui.dialog.set({ size: "xlarge", centered: true });
}
