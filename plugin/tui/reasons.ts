import { questionPrefix } from "../contract.ts";
import type { Client } from "./client.ts";
import { text } from "./frame.ts";
import { jsx } from "./runtime.ts";

/** Puts the reason for a permission request above the host's prompt, which leaves it out. */
export function showReasons({ tui }: Client): () => void {
  const { session } = tui.data;
  function reason(sessionID: string): string {
    const sessions = [sessionID, ...session.family(sessionID)];
    const [request] = sessions.flatMap((id) => session.permission.list(id) ?? []);
    return (!request?.action.startsWith(questionPrefix) && request?.message) || "";
  }
  return tui.ui.slot({
    append: "session.composer.top",
    render: (input) =>
      jsx("box", {
        paddingLeft: 3,
        flexShrink: 0,
        get visible() {
          return reason(input.sessionID) !== "";
        },
        children: text(() => reason(input.sessionID), { fg: tui.theme.text.feedback.warning.base }),
      }),
  });
}
