// Checks hook replies against what the hosts' own packages declare.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Ajv from "ajv";
import { repository } from "../support/discern.mjs";
import { codexBinary, folder } from "./packages.mjs";

// Codex carries the JSON Schemas of its hooks as text inside its binary.
const embedded = String.raw`(?s)\{\n  "\$schema"(?:(?!\n\}).)*\.command\.(?:in|out)put".*?\n\}`;
const found = execFileSync("grep", ["-azoP", embedded, codexBinary], {
  env: { ...process.env, LC_ALL: "C" },
  encoding: "utf8",
});
const ajv = new Ajv({ strict: false });
for (const text of found.split("\0").filter(Boolean)) {
  const schema = JSON.parse(text);
  if (!ajv.getSchema(schema.title)) ajv.addSchema(schema, schema.title);
}

/** `direction` is "input" or "output". */
export function assertCodexShape(event, direction, value) {
  const name = event.replace(/\B[A-Z]/g, "-$&").toLowerCase();
  assert.ok(ajv.validate(`${name}.command.${direction}`, value), `${name}: ${ajv.errorsText()}`);
}

/** What the compiler has against these replies as Claude Code's type; "" if nothing. */
export function claudeCodeTypeErrors(replies) {
  const scratch = mkdtempSync(join(tmpdir(), "discern-types-"));
  const sdk = join(folder, "node_modules/@anthropic-ai/claude-agent-sdk/sdk.js");
  writeFileSync(
    join(scratch, "replies.ts"),
    `import type { SyncHookJSONOutput } from ${JSON.stringify(sdk)};
     export const replies: SyncHookJSONOutput[] = ${JSON.stringify(replies, null, 1)};`,
  );
  const flags = [
    "--noEmit",
    "--strict",
    "--skipLibCheck",
    "--module",
    "preserve",
    "--lib",
    "es2022",
  ];
  const compiler = join(repository, "node_modules/.bin/tsc");
  const run = spawnSync(compiler, [...flags, "replies.ts"], { cwd: scratch, encoding: "utf8" });
  rmSync(scratch, { recursive: true });
  return run.status === 0 ? "" : `${run.stdout}${run.error ?? ""}`;
}
