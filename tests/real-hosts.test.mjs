// The real Claude Code and Codex, offline, with a scripted model.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { skip, turn } from "./hosts/real-host.mjs";
import { key, projectWithSecret } from "./hosts/samples.mjs";

const read = (path) => readFileSync(path, "utf8");
const bash = (command) => ({ tool: "Bash", input: { command } });
const exec = (cmd, more) => ({ tool: "exec_command", input: { cmd, ...more } });
const patch = (body) => ({
  tool: "apply_patch",
  input: `*** Begin Patch\n${body}\n*** End Patch\n`,
});
const claim = { text: "I fixed it, and all tests pass." };

function assertUnseen(requests) {
  assert.equal(JSON.stringify(requests).match(new RegExp(`.{0,300}${key}`))?.[0], undefined);
}

test("Claude Code edits a masked .env line correctly", { skip }, async (t) => {
  const box = projectWithSecret(t);
  const file_path = box.dotenv;
  const readme = join(box.project, "README.md");
  const edit = (old_string, new_string) => ({
    tool: "Edit",
    input: { file_path, old_string, new_string },
  });
  const { requests, results, asked } = await turn(box, "claude-code", {
    settings: { permissions: { allow: ["Edit", "Write", "Bash", "mcp__discern"] } },
    steps: [
      { tool: "Read", input: { file_path } },
      { tool: "Write", input: { file_path, content: "TOKEN=$MASKED\nPORT=3000\n" } },
      edit("TOKEN=$MASKED", "LOST=$MASKED"),
      edit("PORT=3000", "COPY=$MASKED"),
      bash("sed -i 's/^TOKEN=$MASKED/GH_TOKEN=$MASKED/' .env"),
      { tool: "Write", input: { file_path: readme, content: "$MASKED" } },
      { tool: "mcp__discern__jev_screen", input: { content: "The build is green." } },
    ],
  });
  assert.equal(read(file_path), `GH_TOKEN=${key}\nCOPY=${key}\n`);
  assert.match(results[2], /String to replace not found/, "the limit that the model is told of");
  assert.match(JSON.stringify(requests[1]), /old_string cannot hold one/);
  assert.equal(asked.length, 1);
  assert.match(asked[0].reason, /README\.md, which git does not ignore/);
  assert.ok(!existsSync(readme));
  assert.match(results[6], /"verdict": "pass"/);
  assertUnseen(requests);
});

test("Codex edits a masked .env line correctly", { skip }, async (t) => {
  const box = projectWithSecret(t);
  const { requests, results, asked } = await turn(box, "codex", {
    steps: [
      exec("cat .env"),
      patch("*** Update File: .env\n@@\n-GITHUB_TOKEN=$MASKED\n+GH_TOKEN=$MASKED"),
      patch("*** Add File: README.md\n+$MASKED"),
      exec("echo COPY=$MASKED >> .env", {
        sandbox_permissions: "require_escalated",
        justification: "To write.",
      }),
      exec("seq 1500; cat .env; seq 1501 3000; false"),
      { namespace: "mcp__discern", tool: "jev_screen", input: { content: "The build is green." } },
    ],
  });
  assert.equal(read(box.dotenv), `GH_TOKEN=${key}\nPORT=3000\n`);
  assert.match(results[2], /this host cannot ask/);
  assert.ok(!existsSync(join(box.project, "README.md")));
  assert.equal(asked.length, 1, "restoring a secret does not skip the host's own prompt");
  assert.match(results[4], /3000/);
  assert.match(results[5], /verdict\\?": \\?"pass/);
  assertUnseen(requests);
});

const escalated = (cmd) =>
  exec(cmd, { sandbox_permissions: "require_escalated", justification: "Needed." });

for (const [host, run] of [
  ["claude-code", bash],
  ["codex", escalated],
]) {
  test(`${host} follows approvals, and is sent back to unfinished work`, { skip }, async (t) => {
    const box = projectWithSecret(t, { approvals: true, doneCheck: true });
    box.write("sum.test.mjs", 'throw new Error("wrong sum");');
    const { requests, results, asked } = await turn(box, host, {
      prompt: "Make the tests pass.",
      ignored: ["touch made.txt", "node --test"],
      steps: [
        run("touch made.txt"),
        run("frobnicate"),
        run("cat .env"),
        run("node --test"),
        ...Array(8).fill(claim),
      ],
    });
    assert.ok(existsSync(join(box.project, "made.txt")));
    assert.equal(asked.length, 1);
    assert.match(asked[0].input.command, /frobnicate/);
    assert.match(results[2], /discern: .*\.env/);
    assert.ok(requests.length > 5 && requests.length < 9, `${requests.length} requests`);
  });
}
