import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { repository, sandbox } from "../support/discern.mjs";
import { assertSearches, hideBuildTree, openCode, run, searchInOpenCode } from "./support.mjs";

hideBuildTree();

test("a clone installs an engine that outlives it, and that the git URL's plugin finds", async (t) => {
  const box = sandbox(t);
  const clone = join(box.root, "clone");
  const host = await openCode(t);
  const prefix = join(host.home, ".local");
  run(box, "git", "clone", "--quiet", `file://${repository}`, clone);
  // In the user's own environment, for its compiler cache.
  execFileSync("./dev", ["install", prefix], { cwd: clone, stdio: "pipe" });
  rmSync(clone, { recursive: true });

  assertSearches(box, join(prefix, "bin/discern"));
  run(box, join(prefix, "bin/discern"), "setup", "opencode");
  const config = readFileSync(join(box.home, ".config/opencode/opencode.jsonc"), "utf8");
  for (const path of ["share/discern/opencode", "bin/discern"]) {
    assert.ok(config.includes(`"${prefix}/${path}"`), config);
  }

  const engine = await searchInOpenCode(t, host, `git+file://${repository.replace(/\/$/, "")}`);
  assert.equal(engine, `${prefix}/bin/discern rpc`);
});
