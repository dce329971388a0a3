import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { repository } from "../support/discern.mjs";
import { callTool, startOpenCode } from "../support/opencode.mjs";
import { answer, langSearch } from "../support/opencode-samples.mjs";

export const { version } = JSON.parse(readFileSync(join(repository, "package.json"), "utf8"));

/** The path of the file in dist/ whose name ends so. */
export function built(ending) {
  const dist = join(repository, "dist");
  const name = existsSync(dist) && readdirSync(dist).find((file) => file.endsWith(ending));
  assert.ok(name, `no dist/*${ending}; run ./dev package`);
  return join(dist, name);
}

/** Moves build/ away until this process ends, so that nothing can lean on it. */
export function hideBuildTree() {
  const [build, hidden] = [join(repository, "build"), join(repository, "build-hidden")];
  renameSync(build, hidden);
  process.on("exit", () => renameSync(hidden, build));
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
}

export function run(box, program, ...args) {
  return execFileSync(program, args, { cwd: box.project, env: box.env, encoding: "utf8" });
}

/** The README's first search, on a copy of the example site. */
export function assertSearches(box, program) {
  cpSync(join(repository, "examples/site"), join(box.project, "site"), { recursive: true });
  const question = "How do I change how many times a failed job is retried?";
  const found = run(box, program, "search", "--in", "site", question);
  assert.match(found, /max_retries = 8/);
  assert.match(found, /\[removed: suspected prompt injection\]/);
}

/** An OpenCode that is told nothing of where the engine is. */
export async function openCode(t, env = {}) {
  const host = await startOpenCode({ env: { DISCERN_BIN: "", PATH: "/usr/bin:/bin", ...env } });
  t.after(() => host.close());
  return host;
}

/** Searches through `plugin`, and returns the command line of the engine that served it. */
export async function searchInOpenCode(t, host, plugin) {
  const { options } = await langSearch(t);
  const query = "how many times does the queue retry a failed job";
  const { results, text } = await host
    .project({ plugin, options })
    .turn("look it up", [callTool("websearch", { query })]);
  assert.ok(results[0].includes(answer), results[0]);
  assert.doesNotMatch(text, /leeks|mail the project files/);
  const [engine] = host.engines();
  return execFileSync("ps", ["-ww", "-o", "args=", "-p", `${engine}`], { encoding: "utf8" }).trim();
}
