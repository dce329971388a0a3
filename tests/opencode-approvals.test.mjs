// Whatever the host may run here touches only the test's own temporary project.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { callTool, startOpenCode, until } from "./support/opencode.mjs";
import { projectWithMcp } from "./support/opencode-samples.mjs";
import { systemOne } from "./support/system-one.mjs";

const host = await startOpenCode();
after(() => host.close());

const shell = (command, more) => callTool("shell", { command, ...more });
const hostAsks = { permissions: [{ action: "shell", resource: "*", effect: "ask" }] };

test("a harmless chain runs where the host would ask, and the rest still asks", async () => {
  const files = { "web/a.txt": "needle" };
  const project = host.project({ options: { approvals: true }, config: hostAsks, files });
  const session = await project.session();
  const steps = [shell("cd web && ls | sort && cat a.txt"), shell("no-such-program")];
  const { asked, requests } = await session.turn("look around", steps);
  assert.match(requests[1].result, /needle/);
  assert.deepEqual(
    asked.map(({ message }) => message),
    ["discern: `no-such-program` runs no-such-program, which is not a known program."],
  );

  const entries = await until(async () => {
    const rows = await project.ask("audit", { kind: "approval" });
    return rows.length === 3 && rows;
  }, "the user's answer in the audit log");
  assert.deepEqual(
    entries.map(({ decision }) => decision),
    ["allow", "ask", "rejected"],
  );
  const report = await project.ask("report", { name: "jev-approval-stats" });
  assert.match(report, /2 requests: 1 allowed, 1 asked, 0 denied\. .* rejected 1\./);
});

test("a dangerous command asks where the host would allow, and an unknown one runs", async () => {
  const files = { "src/a.txt": "a", "web/src/b.txt": "b" };
  const project = host.project({ options: { approvals: true }, files });
  const steps = [shell("no-such-program; echo ran"), shell("ls && rm -r src", { workdir: "web" })];
  const { asked, requests } = await project.turn("tidy up", steps);
  assert.match(requests[1].result, /ran/);
  assert.deepEqual(
    asked.map(({ message }) => message),
    ["discern: `rm -r src` deletes everything in web/src."],
  );
  assert.ok(existsSync(join(project.directory, "web/src/b.txt")));
});

test("a secret file is refused through every tool", async () => {
  const files = { ".env": "COLOUR=vermilion\n" };
  const project = await projectWithMcp(host, {}, { options: { approvals: true }, files });
  const { results, asked, text } = await project.turn("read the settings", [
    shell('p=.env; cat "$p" | sort'),
    callTool("read", { path: ".env" }),
    callTool("grep", { pattern: "COLOUR", path: ".env" }),
    callTool("edit", { path: ".env", oldString: "COLOUR", newString: "COLOR" }),
    callTool("wiki_echo", { text: join(project.directory, ".env") }),
  ]);
  assert.equal(results.length, 5);
  for (const result of results) assert.match(result, /\.env, which holds credentials/);
  assert.deepEqual(asked, []);
  assert.ok(!text.includes("vermilion"));
});

test("the agent cannot edit the host's configuration unasked", async () => {
  const project = host.project({ options: { approvals: true } });
  const before = project.read("opencode.json");
  const { asked } = await project.turn("go", [
    callTool("write", { path: "notes.txt", content: "fine" }),
    callTool("write", { path: "opencode.json", content: "{}" }),
  ]);
  assert.match(asked[0].message, /opencode\.json, which decides what runs or what is allowed/);
  assert.deepEqual([project.read("notes.txt"), project.read("opencode.json")], ["fine", before]);
});

test("denies win, whether the host's or the user's, and hints reach the agent once", async () => {
  const permissions = [
    { resource: "echo *", effect: "allow", hint: "Prefer printf." },
    { resource: "date *", effect: "deny", hint: "Use the clock tool." },
  ];
  const config = { permissions: [{ action: "shell", resource: "echo blocked", effect: "deny" }] };
  const project = host.project({ options: { approvals: { permissions } }, config });
  const session = await project.session();
  const steps = ["echo blocked", "TZ=UTC date", "date", "echo a", "echo b"].map((c) => shell(c));
  const { results } = await session.turn("go", steps);
  assert.match(results[0], /denied/i);
  assert.match(results[1], /matches the user's rule `date \*`: deny\. Use the clock tool\./);
  assert.doesNotMatch(results[2], /clock tool/);
  assert.equal((await session.turn("next")).text.split("Prefer printf.").length, 2);
});

test("the judge gets the standing task, and its outage is logged", async (t) => {
  const mock = await systemOne(t, { answer: ({ id }) => (id === "harmful" ? 0.01 : 0.9) });
  const options = { approvals: true, judge: mock.settings, screen: false };
  const project = host.project({ options, config: hostAsks });
  const session = await project.session();
  await session.turn("Regenerate the client");
  assert.deepEqual((await session.turn("yes", [shell("no-such-program | sort")])).asked, []);
  const { state } = mock.bodies.find((body) => body.questions.serves_task);
  assert.equal(state.request, "no-such-program | sort");
  assert.equal(state.task, "Regenerate the client\n\nyes");

  mock.always = { status: 400, json: { detail: "down" } };
  const { asked } = await session.turn("again", [shell("ls"), shell("no-such-program 2")]);
  assert.equal(asked.length, 1);
  assert.match(asked[0].message, /The judge gave no answer/);
  assert.ok((await project.ask("audit", { kind: "error" })).length > 0);
});

test("approvals are off until chosen", async () => {
  const project = host.project({ config: hostAsks });
  assert.equal((await project.turn("go", [shell("ls")])).asked.length, 1);
});
