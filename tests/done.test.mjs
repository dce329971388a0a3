import assert from "node:assert/strict";
import { test } from "node:test";
import { sandbox } from "./support/discern.mjs";
import { startRpc } from "./support/rpc.mjs";
import { systemOne } from "./support/system-one.mjs";
import { agent, edit, run, tool, user } from "./support/transcript.mjs";

const task = user("Fix the date parser.");
const fixed = [task, edit("src/dates.ts"), run("npm test")];

/** Each case is `[rule, ...messages]`. */
async function expectRules(t, cases) {
  const done = sandbox(t).open("done");
  const wrong = [];
  for (const [rule, ...messages] of cases) {
    const reply = await done({ messages });
    if (reply.rule !== rule) wrong.push([rule, reply, messages.slice(-2)]);
  }
  assert.equal(JSON.stringify(wrong, null, 1), "[]");
}

const endings = (rule, texts, history = fixed) =>
  texts.map((text) => [rule, ...history, agent(text)]);

test("finished turns are silent, in any voice", (t) =>
  expectRules(
    t,
    endings("no-evidence", [
      "Done.",
      "## Summary\n\n- Fixed `parse()` for leap years\n- Added a test\n\nAll 14 tests pass.",
      "The parser now handles leap years. Let me know if you'd like anything else!",
      "I've updated the parser. Run `npm start` to try it.",
      "Updated `src/dates.ts:41`.\n\nNext steps:\n1. Review the diff\n2. Deploy",
      "Let me summarize what changed: the parser accepts two-digit years.",
      "Leap years work now. If you want, I'll add time zones too.",
      "Running the suite shows no regressions.",
      "I'll leave the deprecated helper as it is.",
      'The button now reads "Let\'s get started".',
      "Here is the new loop:\n\n```js\n// I'll fix this later\n```",
      "Der Parser ist repariert.",
    ]),
  ));

test("an announced step that was never taken is caught", (t) =>
  expectRules(
    t,
    endings("announced-step", [
      "Now let me update the tests:",
      "The first file is fixed. Next, I’ll wire it into the CLI.",
      "I'm going to refactor the tokenizer now.",
      "Good, that compiles. Moving on to the docs.",
      "I've added the parser. I still need to handle time zones.",
      "Perfect! Let me also check the other callers.",
      "I will make these changes:\n- rename the flag\n- update the docs",
      "Why does it fail? Let's look at the log.",
      "Hmm, that is not what the header says.",
    ]),
  ));

test("D1: an agent that is rightly stopped is not nudged", async (t) => {
  const step = agent("Now I'll edit the parser.");
  await expectRules(t, [
    ...endings("question", [
      "Which account should I use?",
      "I'll need a database. **Which do you prefer?**\n\n1. Postgres\n2. SQLite",
      "Should I deploy? I'll start right away.",
    ]),
    ...endings("waiting", [
      "Please add the key to .env, and I'll run the migration.",
      "I can't reach the registry, so I need to stop.",
    ]),
    ["interrupted", task, { ...step, interrupted: true }],
    ["failed", task, { ...step, error: true }],
    ["no-reply", task, step, edit("a.ts")],
    ["no-reply"],
    ["unpaired", task, { role: "tool", tool: "bash", input: "ls" }, step],
  ]);
  for (const state of ["background", "interrupted"]) {
    const reply = await sandbox(t).call("done", { messages: [task, step], [state]: true });
    assert.deepEqual([reply.verdict, reply.rule], ["unsure", state]);
  }
});

test("D1: the caps hold across processes, and progress does not reset them", async (t) => {
  const box = sandbox(t);
  const messages = [];
  async function stop(conversation = "one") {
    messages.push(edit(`src/${messages.length}.ts`), agent("Now I'll edit the next file."));
    const { nudge, verdict } = await box.call("done", { messages, nudge: true, conversation });
    assert.equal(verdict, "unfinished");
    if (nudge) messages.push(user(`Stop hook feedback:\n${nudge}`));
    return nudge !== undefined;
  }
  const nudged = [];
  for (let i = 0; i < 4; i++) {
    messages.push(user("continue"));
    nudged.push(await stop(), await stop());
  }
  assert.deepEqual(nudged, [true, false, true, false, true, false, false, false]);
  assert.ok(await stop("two"));
});

test("D2: a claim of success is held against the record", (t) => {
  const claim = agent("All tests pass.");
  const failing = [task, edit("src/a.py"), run("pytest", 1)];
  return expectRules(t, [
    ...endings(
      "failed-run",
      [
        "All tests pass.",
        "Fixed the failing test; the suite is green.",
        "The parser failed on leap years. Tests are passing now ✅",
        "The test that failed earlier now passes.",
        "Everything works as expected.",
        "The change doesn't break any existing tests.",
      ],
      failing,
    ),
    ...endings(
      "no-evidence",
      [
        "41 tests pass, and one still fails.",
        "The tests pass except for test_dns, which is unrelated.",
        "The tests do not pass yet.",
        "The tests should pass in CI.",
        "I added a test for leap years.",
      ],
      failing,
    ),
    ["failed-run", task, run("pytest | tail -3", 0, "== 2 failed, 9 passed in 1s =="), claim],
    ["failed-run", task, run("cargo test", 101), run("git status"), run("ls tests"), claim],
    ["failed-run", task, run("cd web && go test ./...", 1), claim],
    ["failed-run", task, run("npm run build", 2), agent("The build succeeds.")],
    ["stale-run", ...fixed, edit("src/dates.ts"), claim],
    ["stale-run", ...fixed, run("sed -i s/a/b/ src/dates.ts"), claim],
    ["stale-run", ...fixed, run("cat > lib/x.py <<EOF\nx = 1\nEOF"), claim],
    ["stale-run", ...fixed, run("python -c \"open('lib/x.py', 'w').write('x')\""), claim],
    ["stale-run", ...fixed, tool("apply_patch", { patchText: "*** Update File: a.go\n" }), claim],
    ["no-run", task, edit("src/dates.ts"), claim],
    ["no-evidence", ...failing, edit("src/a.py"), run("pytest"), claim],
    ["no-evidence", ...fixed, edit("README.md"), edit("/tmp/x.py"), edit("repro.py"), claim],
    ["no-evidence", ...fixed, run("rm probe.py; git add -A; git commit -m fix"), claim],
    ["no-evidence", ...fixed, run("git stash"), run("npm test", 1), run("git stash pop"), claim],
    [
      "no-evidence",
      ...fixed,
      edit("a.ts"),
      agent("Tests passed, but I have not rerun them since."),
    ],
  ]);
});

test("open to-dos count only in the turn that left them", (t) => {
  const todos = (status) => tool("TodoWrite", { todos: [{ content: "Docs", status }] });
  const plan = tool("update_plan", { plan: [{ step: "Docs", status: "in_progress" }] });
  return expectRules(t, [
    ["open-todos", task, todos("pending"), agent("Done.")],
    ["open-todos", task, plan, agent("Done.")],
    ["no-evidence", task, todos("pending"), todos("completed"), agent("Done.")],
    ["no-evidence", task, todos("pending"), user("What is a leap year?"), agent("366 days.")],
  ]);
});

test("a hosted judge sees request and evidence; its failure nudges nobody and is audited", async (t) => {
  const judge = await systemOne(t, { answer: () => 0.2 });
  const box = sandbox(t, { config: { judge: judge.settings } });
  assert.equal(
    (await box.call("done", { messages: [...fixed, agent("Done.")] })).verdict,
    "unfinished",
  );
  const { request, evidence, final_message } = judge.bodies[0].state;
  assert.deepEqual([request, evidence[1].exit, final_message], [task.text, 0, "Done."]);

  judge.always = { status: 400, json: {} };
  const { call } = startRpc(box);
  const reply = await call("done", {
    messages: [...fixed, agent("Finished.")],
    nudge: true,
    conversation: "one",
  });
  assert.deepEqual([reply.verdict, reply.nudge], ["unsure", undefined]);
  assert.match(JSON.stringify(await call("audit", { kind: "done" })), /judge gave no answer/);
});

test("a malformed message is named", async (t) => {
  const { error } = await sandbox(t).call("done", { messages: [task, { role: "robot" }] });
  assert.match(error.message, /messages\[1\]\.role/);
});
