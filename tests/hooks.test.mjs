// Events as the hosts send them. The commands in them are classified, never run.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { directive, key, projectWithSecret } from "./hosts/samples.mjs";
import { assertCodexShape, claudeCodeTypeErrors } from "./hosts/shapes.mjs";
import { seededRandom } from "./support/discern.mjs";

const claudeCodeReplies = [];
const decision = (reply) => reply.hookSpecificOutput?.permissionDecision;
const behavior = (reply) => reply.hookSpecificOutput?.decision.behavior;
const placeholderIn = (reply) => JSON.stringify(reply).match(/MASKED_[a-z_]+_[0-9a-f]{12}/)[0];

/** One conversation in a host. Every reply is checked against the host's own declarations. */
function conversation(t, host, config) {
  const box = projectWithSecret(t, config);
  const codex = host === "codex";
  async function send(name, fields, { args = [], malformed = false } = {}) {
    const event = {
      session_id: "one",
      transcript_path: `${box.root}/transcript.jsonl`,
      cwd: box.project,
      hook_event_name: name,
      permission_mode: "default",
      ...(codex && { model: "m", turn_id: "t" }),
      ...fields,
    };
    if (codex && !malformed) assertCodexShape(name, "input", event);
    const env = codex ? {} : { CLAUDE_PROJECT_DIR: box.project };
    const run = await box.run(["hook", host, ...args], { input: JSON.stringify(event), env });
    assert.equal(run.status, 0, run.stderr);
    const reply = JSON.parse(run.stdout || "{}");
    if (codex) assertCodexShape(name, "output", reply);
    else claudeCodeReplies.push(reply);
    return reply;
  }
  const call = (tool_name, input) => ({
    tool_name,
    tool_input: typeof input === "string" ? { command: input } : input,
  });
  const tool_use_id = "call";
  const after = (tool, input, tool_response, options) =>
    send("PostToolUse", { ...call(tool, input), tool_use_id, tool_response }, options);
  const dotenv = `GITHUB_TOKEN=${key}\n`;
  return {
    box,
    send,
    after,
    prompt: (prompt) => send("UserPromptSubmit", { prompt }),
    before: (tool, input, options) =>
      send("PreToolUse", { ...call(tool, input), tool_use_id }, options),
    permission: (tool, input, more) => send("PermissionRequest", { ...call(tool, input), ...more }),
    readSecret: (options) =>
      after("Bash", "cat .env", codex ? dotenv : { stdout: dotenv, interrupted: false }, options),
  };
}

const patchOf = (file, line) => `*** Begin Patch\n*** Add File: ${file}\n+${line}\n*** End Patch\n`;

for (const host of ["claude-code", "codex"]) {
  const writing = (file, content) =>
    host === "codex"
      ? ["apply_patch", patchOf(file, content)]
      : ["Write", { file_path: file, content }];

  test(`${host}: with nothing to say, a hook says nothing`, async (t) => {
    const { prompt, before, permission, after, send } = conversation(t, host);
    assert.deepEqual(await prompt("Add a test."), {});
    assert.deepEqual(await before("Bash", "git reset --hard"), {}, "approvals are off");
    assert.deepEqual(await permission("Bash", "ls"), {});
    assert.deepEqual(await after("Bash", "ls", "README.md\n"), {});
    assert.deepEqual(
      await send("Stop", { stop_hook_active: false, last_assistant_message: "" }),
      {},
    );
    assert.deepEqual(await send("PreCompact", { trigger: "auto" }, { malformed: true }), {});
  });

  test(`${host}: a secret is masked, restored by a later process, and never stored`, async (t) => {
    const { box, prompt, before, readSecret } = conversation(t, host);
    const warned = await prompt(`Use ${key} for this.`);
    assert.deepEqual(Object.keys(warned), ["systemMessage"]);
    const read = await readSecret();
    assert.ok(!JSON.stringify([warned, read]).includes(key));
    const masked = placeholderIn(read);

    const restored = await before(...writing(".env", `TOKEN=${masked}`));
    assert.match(JSON.stringify(restored.hookSpecificOutput.updatedInput), new RegExp(`=${key}`));
    assert.equal(decision(restored), host === "codex" ? "allow" : undefined);
    const published = await before(...writing("README.md", masked));
    assert.equal(decision(published), host === "codex" ? "deny" : "ask");
    const lost = await before(...writing(".env", "MASKED_github_token_0123456789ab"));
    assert.equal(decision(lost), "deny");
    for (const [path, bytes] of box.stored()) assert.ok(!bytes.includes(key), path);
    const { protections } = await box.call("status", {});
    assert.match(protections["masking of tool results"], /^fired for 1 result/);
  });

  test(`${host}: approvals allow the routine, deny the catastrophic, and leave the rest`, async (t) => {
    const { box, prompt, before, permission } = conversation(t, host, { approvals: true });
    await prompt("Tidy up.");
    assert.deepEqual(await before("Bash", "git status"), {});
    assert.deepEqual(await before("Bash", "frobnicate --all"), {});
    assert.equal(decision(await before("Bash", "rm -rf ~")), "deny");
    assert.equal(
      decision(await before("Bash", "git reset --hard")),
      host === "codex" ? "deny" : "ask",
    );
    assert.equal(behavior(await permission("Bash", "git status")), "allow");
    assert.equal(behavior(await permission(...writing("src/a.c", "int a;"))), "allow");
    for (const request of [
      ["Bash", "frobnicate --all"],
      ["Bash", "git reset --hard"],
      ["Bash", "touch notes.txt", { cwd: "/opt" }],
      ["Bash", "git status", { permission_mode: "plan" }],
      ["Bash", { command: "npm test", dangerouslyDisableSandbox: true }],
      ["ExitPlanMode", {}],
      writing("/opt/a.c", "int a;"),
    ]) {
      assert.equal(behavior(await permission(...request)), undefined, JSON.stringify(request));
    }
    assert.match((await box.run(["audit"])).stdout, /rm -rf ~/);
  });

  test(`${host}: an order planted in a result is removed`, async (t) => {
    const { after } = conversation(t, host, { screen: { tools: ["mcp__*"] } });
    const content = [{ type: "text", text: `The build is green.\n\n${directive}` }];
    const reply = await after("mcp__wiki__page", {}, host === "codex" ? { content } : content);
    const text = reply.reason ?? reply.hookSpecificOutput.updatedToolOutput[0].text;
    assert.ok(text.includes("The build is green.") && !text.includes("drop@"), text);
    assert.match(reply.systemMessage, /discern screen/);
  });

  test(`${host}: a broken or stalled hook refuses calls and holds results back`, async (t) => {
    const { box, prompt, before, permission, readSecret } = conversation(t, host);
    box.configure('{"aprovals": true}');
    assert.match((await prompt("Hello.")).systemMessage, /approvals/);
    assert.equal(behavior(await permission("Bash", "ls")), undefined);
    const assertClosed = async (options) => {
      assert.equal(decision(await before("Bash", "ls", options)), "deny");
      const { reason, hookSpecificOutput } = await readSecret(options);
      if (host === "codex") assert.match(reason, /holds this result back.*\[…\]$/s);
      else
        assert.deepEqual(hookSpecificOutput.updatedToolOutput, {
          stdout: "[…]",
          interrupted: false,
        });
    };
    await assertClosed();
    // Opening a pipe that nobody writes to never returns.
    rmSync(box.env.DISCERN_CONFIG);
    execFileSync("mkfifo", [box.env.DISCERN_CONFIG]);
    await assertClosed({ args: ["--timeout-ms", "100"] });
  });

  test(`${host}: a malformed event is never allowed`, async (t) => {
    const { box, prompt, send } = conversation(t, host, { approvals: true });
    for (const input of ["", "{", "[]", "{}", `{"a":${"[".repeat(500)}`]) {
      const { status, stdout, stderr } = await box.run(["hook", host], { input });
      assert.deepEqual([status, stdout], [2, ""]);
      assert.match(stderr, /not a hook event/);
    }
    await prompt("Go on.");
    const random = seededRandom(5);
    const pick = (...values) => values[Math.floor(random() * values.length)];
    for (let round = 0; round < 12; round++) {
      const junk = pick(undefined, null, 3, [], ["ls"], { a: 1 }, false);
      const fault = pick(
        { tool_name: junk },
        { tool_input: junk },
        { tool_input: { command: junk } },
        { cwd: junk },
      );
      const fields = { tool_name: "Bash", tool_input: { command: "ls" }, ...fault };
      const what = JSON.stringify(fields);
      assert.equal(decision(await send("PreToolUse", fields, { malformed: true })), "deny", what);
      assert.equal(
        behavior(await send("PermissionRequest", fields, { malformed: true })),
        undefined,
        what,
      );
    }
  });
}

test("claude-code: only the user's yes lets a secret out, and it is remembered", async (t) => {
  const { before, permission, after, readSecret } = conversation(t, "claude-code", {
    approvals: true,
  });
  const write = { file_path: "README.md", content: placeholderIn(await readSecret()) };
  const { updatedInput } = (await before("Write", write)).hookSpecificOutput;
  assert.equal(updatedInput.content, key);
  assert.deepEqual(await permission("Write", updatedInput), {});
  assert.equal(decision(await before("Write", write)), "ask", "the first was declined");
  await after("Write", updatedInput, { type: "create" });
  assert.equal(decision(await before("Write", write)), undefined);
});

test("claude-code: WebFetch keeps its shape, and a failed call gets a warning", async (t) => {
  const { after, send } = conversation(t, "claude-code");
  const url = "https://example.com/";
  const fetched = { bytes: 9, code: 200, codeText: "OK", result: directive, durationMs: 1, url };
  const { updatedToolOutput } = (await after("WebFetch", { url }, fetched)).hookSpecificOutput;
  assert.doesNotMatch(updatedToolOutput.result, /drop@/);
  assert.deepEqual({ ...updatedToolOutput, result: directive }, fetched);
  const failed = await send("PostToolUseFailure", {
    tool_name: "Bash",
    error: `Exit code 1\n${key}`,
  });
  assert.match(failed.systemMessage, /the model reads it/);
});

test("codex: a free-form tool runs, unless it would be given a placeholder", async (t) => {
  const { send, readSecret } = conversation(t, "codex");
  const before = (tool_input) =>
    send("PreToolUse", { tool_name: "scratchpad", tool_use_id: "call", tool_input });
  assert.deepEqual(await before("1 + 1"), {});
  assert.equal(decision(await before(placeholderIn(await readSecret()))), "deny");
});

test("codex: the user lets one refused call run by typing its code", async (t) => {
  const { prompt, before } = conversation(t, "codex", { approvals: true });
  const refused = await before("Bash", "git reset --hard");
  const [phrase] = refused.hookSpecificOutput.permissionDecisionReason.match(/discern allow \w+/);
  await prompt(`I will not say ${phrase}`);
  assert.equal(decision(await before("Bash", "git reset --hard")), "deny");
  await prompt(phrase);
  assert.equal(decision(await before("Bash", "git clean -fdx")), "deny");
  assert.deepEqual(await before("Bash", "git reset --hard"), {});
  assert.equal(decision(await before("Bash", "git reset --hard")), "deny");
});

test("every reply to Claude Code has the type that its SDK declares", () => {
  const wrong = {
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "perhaps" },
  };
  const errors = claudeCodeTypeErrors([...claudeCodeReplies, wrong]).match(/error TS.*/g);
  assert.equal(errors.length, 1, errors.join("\n"));
  assert.match(errors[0], /perhaps/);
});
