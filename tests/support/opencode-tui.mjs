// Drives OpenCode's TUI in a private tmux server and reads its screen.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { opencodeBinary, until } from "./opencode.mjs";

let terminalCount = 0;

/** Opens the TUI on a session of `project`, or on its home screen. */
export async function startTui(project, session) {
  const { home, environment, url } = project.host;
  const socket = join(home, `tmux-${++terminalCount}`);
  const tmux = (...args) =>
    execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", socket, ...args], {
      env: environment,
      encoding: "utf8",
    });
  const command = [opencodeBinary, "--server", url, ...(session ? ["--session", session.id] : [])];
  tmux(
    ...["new-session", "-d", "-x", "150", "-y", "40", "-c", project.directory, ...command, ";"],
    ...["pipe-pane", `cat > '${socket}.out'`],
  );

  const tui = {
    screen: () => tmux("capture-pane", "-p"),

    /** What the TUI last asked the terminal to copy. */
    clipboard() {
      const copies = [...readFileSync(`${socket}.out`, "latin1").matchAll(/\]52;\w*;([\w+/=]*)/g)];
      return Buffer.from(copies.at(-1)?.[1] ?? "", "base64").toString();
    },

    /** Waits until the screen matches, and returns it. */
    async sees(pattern) {
      const probe = () => tui.screen().match(pattern)?.input;
      return until(probe, () => `${pattern} on this screen:\n${tui.screen()}`);
    },

    async loses(pattern) {
      await until(() => !pattern.test(tui.screen()), `${pattern} to leave the screen`);
    },

    /** One key at a time: the TUI takes a burst for something else. */
    async press(...keys) {
      for (const key of keys) {
        tmux("send-keys", key);
        await sleep(key === "Escape" ? 300 : 100);
      }
    },

    async type(text) {
      tmux("send-keys", "-l", "--", text);
      await tui.sees(new RegExp(text.slice(-20).replace(/\W/g, "\\$&")));
      await sleep(200);
    },

    async submit(text) {
      await tui.type(text);
      await tui.press("Enter");
    },

    close: () => tmux("kill-server"),
  };
  await tui.sees(/commands/);
  return tui;
}
