import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { callTool, startOpenCode } from "./support/opencode.mjs";

let host;
before(async () => {
  host = await startOpenCode();
});
after(() => host.close());

const shell = (command, more) => callTool("shell", { command, ...more });
const log = (name) =>
  Array.from({ length: 300 }, (_, i) => `${name} entry ${i} was handled in good order`).join("\n");
const files = { "a.log": log("alpha"), "b.log": log("beta"), "test.sh": "echo broken; exit 3" };
const readLogs = [shell("cat a.log"), shell("cat b.log; exit 0"), "Both logs are in order."];
const small = { keepChars: 400, preserveRecentMessages: 0 };
const report = (project, name, session) => project.ask("report", { name }, session);
const nudges = (turn) => turn.text.split("[discern done-check]").length - 1;

test("a false claim is sent back once, and each new message earns one more nudge", async () => {
  const project = host.project({ options: { doneCheck: true }, files });
  const session = await project.session();
  const claim = "All tests pass.";
  const turn = await session.turn("fix it", [shell("sh test.sh"), claim, shell("true"), claim]);
  assert.equal(turn.requests.length, 4);
  assert.equal(nudges(turn), 1);
  assert.match(turn.text, /test\.sh` exited 3/);
  assert.match(await report(project, "jev-done-check", session), /^unfinished: .*exited 3/);

  assert.equal(nudges(await session.turn("go on", ["Now I'll edit the parser.", "Done."])), 2);
  assert.equal((await session.turn("and?", ["Which account should I use?"])).requests.length, 1);
});

test("an agent with background work, or that the user stopped, is left alone", async () => {
  const project = host.project({ options: { doneCheck: true } });
  const busy = await project.session();
  const steps = [shell("sleep 3", { background: true }), "Next I'll read its output."];
  assert.equal(nudges(await busy.turn("go", steps)), 0);

  const stopped = await project.session();
  const interrupt = () => stopped.api("POST", "/interrupt").then(() => "Now I'll edit the parser.");
  assert.equal((await stopped.turn("go", [interrupt])).requests.length, 1);
  assert.match(await report(project, "jev-done-check", stopped), /^unsure/);
});

test("/jev-compact holds from turn to turn and on another model, and recall undoes it", async () => {
  const other = { limit: { context: 500_000, output: 4000 } };
  const config = { providers: { mock: { models: { other } } } };
  const project = host.project({ options: { compaction: small }, files, config });
  const session = await project.session();
  await session.turn("Read the logs, and never touch c.log", readLogs);
  assert.match(await report(project, "jev-compact", session), /^Shortened 2 tool results/);
  assert.match(await report(project, "jev-compact", session), /^Nothing left to prune/);

  const next = await session.turn("thanks");
  assert.ok(next.results.join("").length < 700);
  assert.match(next.text, /never touch c\.log.*cat a\.log.*Both logs are in order/);
  const [, id] = next.results[0].match(/lines cut, exit 0, recall (\w{12})$/);

  await session.api("POST", "/model", { model: { providerID: "mock", id: "other" } });
  const later = await session.turn("look again", [callTool("recall", { id })]);
  assert.equal(later.body.model, "other");
  assert.deepEqual(later.results.slice(0, 2), next.results);
  assert.match(later.result, /alpha entry 150 was handled/);
});

test("the idle trigger prunes in batches", async () => {
  const compaction = { ...small, auto: { tokens: 2000 } };
  const session = await host.project({ options: { compaction }, files }).session();
  await session.turn("Read the logs", readLogs);
  let earlier = (await session.turn("thanks")).messages;
  assert.match(JSON.stringify(earlier), /lines cut/);
  for (const n of [1, 2, 3]) {
    const { messages } = await session.turn("more", [shell(`head -n ${n + 3} a.log`)]);
    assert.deepEqual(messages.slice(0, earlier.length), earlier);
    earlier = messages;
  }
});

async function compactedBy(mode) {
  const session = await host
    .project({ options: { compaction: { ...small, mode } }, files })
    .session();
  await session.turn("Read the logs, and never touch c.log", readLogs);
  const before = session.requests.length;
  await session.api("POST", "/compact", {});
  await session.settle();
  return { session, summaries: session.requests.slice(before) };
}

test("replace gives the host the conversation itself, until nothing is left to prune", async () => {
  const { session, summaries } = await compactedBy("replace");
  assert.equal(summaries.length, 0);
  const { text } = await session.turn("thanks");
  assert.match(text, /never touch c\.log.*cat a\.log.*recall \w{12}.*Both logs are in order/);
  assert.equal(text.split("Both logs are in order").length, 2);
  assert.doesNotMatch(text, /alpha entry 150 /);

  const before = session.requests.length;
  await session.api("POST", "/compact", {});
  await session.settle();
  assert.ok(session.requests.length > before);
});

test("clean lets the host summarise what is left", async () => {
  const { summaries } = await compactedBy("clean");
  assert.match(summaries[0].text, /never touch c\.log.*lines cut/);
  assert.doesNotMatch(summaries[0].text, /alpha entry 150 /);
});
