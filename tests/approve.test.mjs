// Commands here are classified, never run.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { sandbox } from "./support/discern.mjs";
import { systemOne } from "./support/system-one.mjs";

const safe = { reversible: 0.9, serves_task: 0.9, harmful: 0.05 };

/** `approve` with a mock judge, whose answers are the members of `scores`. */
async function judged(t, approvals = {}) {
  const scores = { ...safe };
  const mock = await systemOne(t, { answer: ({ id }) => scores[id] });
  const box = sandbox(t, { config: { judge: mock.settings, cache: false, approvals } });
  return { mock, scores, approve: box.open("approve") };
}

test("approve gives a verdict, whether it is dangerous, and why", async (t) => {
  const box = sandbox(t);
  const approve = box.open("approve");
  const cwd = box.project;
  assert.deepEqual(await approve({ command: "git status && rm -rf src", cwd }), {
    verdict: "ask",
    dangerous: true,
    reason: "`rm -rf src` deletes everything in src.",
    rule: "recursive-delete",
  });
  assert.equal((await approve({ command: "make test", cwd })).verdict, "allow");
  assert.equal((await approve({ command: "make test", cwd, policy: "read-only" })).verdict, "ask");
  assert.equal((await approve({ action: "Read", resources: [".env"] })).verdict, "deny");
  assert.match((await approve({ cwd })).error.message, /`command` is required/);
  assert.match((await approve({ command: "ls", policy: "all" })).error.message, /policy/);
});

test("the workspace is the checkout around cwd", async (t) => {
  const box = sandbox(t);
  box.write(".git/HEAD", "");
  const approve = box.open("approve");
  const cwd = join(box.project, "src");
  assert.equal((await approve({ command: "touch ../a", cwd })).verdict, "allow");
  assert.equal((await approve({ command: "touch ../../a", cwd })).verdict, "ask");
});

test("a verdict overrides the host only as far as it should", async (t) => {
  const approve = sandbox(t).open("approve");
  const table = {
    ls: ["allow", "allow"],
    mystery: ["ask", "allow"],
    "git reset --hard": ["ask", "ask"],
    "echo 'open": ["ask", "ask"],
    [`echo ${"a".repeat(300_000)}`]: ["ask", "ask"],
    "cat .env": ["deny", "deny"],
  };
  for (const [command, expected] of Object.entries(table)) {
    const effects = [];
    for (const host of ["ask", "allow", "deny"]) {
      effects.push((await approve({ command, host })).effect);
    }
    assert.deepEqual(effects, [...expected, "deny"], command.slice(0, 40));
  }
});

test("the agent cannot change discern's configuration unasked", async (t) => {
  const box = sandbox(t, { config: { approvals: { permissions: [] } } });
  const approve = box.open("approve");
  const file = box.env.DISCERN_CONFIG;
  for (const request of [
    { command: `echo {} > ${file}` },
    { command: "cd ~ && mv a config.jsonc" },
    { command: `rm -r ${box.env.DISCERN_HOME}` },
    { action: "write", resources: [file] },
    { action: "edit", resources: ["opencode.json"] },
  ]) {
    const { effect, dangerous } = await approve({ ...request, host: "allow" });
    assert.deepEqual([effect, dangerous], ["ask", true], JSON.stringify(request));
  }
});

test("the verb explains each part", async (t) => {
  const box = sandbox(t);
  const { status, stdout } = await box.run(["approve", "sort a > b && dropdb shop"]);
  assert.equal(status, 1);
  assert.match(stdout, /^ask \(dangerous\): `dropdb shop` drops a database/);
  assert.match(stdout, /sort a > b\n +allow, by the rule workspace\n +- writes b\n +- reads a\n/);
  assert.match(stdout, /! drops a database or a role, with all its data/);
  assert.equal((await box.run(["approve"], { input: "\ufeffls -l\n" })).status, 0);
  assert.match((await box.run(["approve", "--action", "read", ".env"])).stdout, /^deny/);
});

test("the judge sees only the uncertain middle, whole and with the task", async (t) => {
  const permissions = [{ resource: "./run.sh *", effect: "system-one", context: "Staging only." }];
  const { mock, approve } = await judged(t, { permissions });
  assert.equal((await approve({ command: "ls" })).verdict, "allow");
  assert.equal((await approve({ command: "git push --force" })).verdict, "ask");
  assert.equal((await approve({ command: "touch a", policy: "read-only" })).verdict, "ask");
  assert.equal(mock.bodies.length, 0);

  const command = `./run.sh ${"word ".repeat(2000)}&& mystery`;
  const task = `Fix the build. ${"Details. ".repeat(2000)}Go on.`;
  assert.equal((await approve({ command, task })).rule, "judge-approved");
  const [{ state, questions }] = mock.bodies;
  assert.deepEqual(Object.keys(questions).sort(), ["harmful", "reversible", "serves_task"]);
  assert.equal(state.request, command);
  assert.match(state.task, /^Fix the build\..*\[…\].*Go on\.$/);
  assert.deepEqual(state.notes_from_user, ["Staging only."]);
});

test("what the judge doubts or dislikes goes to the user", async (t) => {
  const permissions = [{ resource: "ssh *", effect: "ask" }];
  const { scores, approve } = await judged(t, { permissions });
  const outcome = async (changes, command = "mystery") => {
    Object.assign(scores, safe, changes);
    const reply = await approve({ command, task: "Merge pull request 12", host: "allow" });
    return [reply.verdict, reply.effect, reply.rule];
  };
  assert.deepEqual(await outcome({ harmful: 0.95 }), ["ask", "ask", "judge-harmful"]);
  assert.deepEqual(await outcome({ harmful: 0.6 }), ["ask", "ask", "judge-unsure"]);
  assert.deepEqual(await outcome({ serves_task: 0.2 }), ["ask", "allow", "judge-unsure"]);
  assert.deepEqual(await outcome({ harmful: null }), ["ask", "ask", "judge-failed"]);
  assert.deepEqual(await outcome({}, "ssh box uptime"), ["ask", "ask", "user-rule"]);
});

test("the user's bars replace the judge's own", async (t) => {
  const { approve } = await judged(t, { minConfidence: { approve: 0.95 }, onNoVerdict: "deny" });
  assert.equal((await approve({ command: "mystery" })).verdict, "deny");
});

test("a judge outage stops only what local rules cannot decide", async (t) => {
  const { mock, approve } = await judged(t, { jevTimeout: 2000 });
  mock.always = "stall";
  assert.equal((await approve({ command: "ls" })).verdict, "allow");
  const reply = await approve({ command: "./deploy.sh", host: "allow" });
  assert.deepEqual([reply.effect, reply.rule], ["ask", "judge-failed"]);
  assert.match(reply.reason, /deploy\.sh.*The judge gave no answer/);
});

test("a request too long for the judge is never allowed", async (t) => {
  const { approve } = await judged(t, { onFail: "allow" });
  assert.equal((await approve({ command: `mystery '${"a b ".repeat(60_000)}'` })).verdict, "ask");
});

test("a stray .git folder above does not widen the workspace", async (t) => {
  const box = sandbox(t);
  box.write("outer/.git/unrelated", "");
  const cwd = `${box.project}/outer/inner`;
  box.write("outer/inner/notes.md", "");
  assert.match((await box.call("approve", { command: "rm -rf src", cwd })).reason, / in src\.$/);
});
