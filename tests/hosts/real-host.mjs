import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { folder } from "./packages.mjs";

// Both hosts call their makers by default, so they run only where they can reach nothing else.
const offline = ["-rn", "sh", "-c", 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"', "sh"];

/** Why the real hosts cannot run here, or false. */
export const skip =
  spawnSync("unshare", [...offline, "true"]).status !== 0 && "needs network namespaces";

const textOf = (content) =>
  typeof content === "string" ? content : content.map((part) => part.text).join("\n");

/**
 * Runs `discern setup` and then one turn of a real host, in the sandbox `box`. Gives the model's
 * `requests`, the tool `results` in the last of them, and what the user was `asked`.
 */
export async function turn(box, host, script) {
  const setup = await box.run(["setup", host]);
  assert.equal(setup.status, 0, setup.stderr);
  const running = promisify(execFile)(
    "unshare",
    [...offline, process.execPath, join(folder, "turn.mjs")],
    { cwd: box.project, env: box.env, maxBuffer: 2 ** 26, timeout: 120_000 },
  );
  running.child.stdin.end(JSON.stringify({ host, prompt: "Go on.", ...script }));
  const seen = JSON.parse((await running).stdout);
  const { messages = [], input = [] } = seen.requests.at(-1);
  const results = [...messages.flatMap(({ content }) => content), ...input]
    .filter(({ type }) => type === "tool_result" || type?.endsWith("_call_output"))
    .map((result) => textOf(result.content ?? result.output));
  return { ...seen, results };
}
