import assert from "node:assert/strict";
import { test } from "node:test";
import { sandbox, seededRandom } from "./support/discern.mjs";
import { madeUpToken } from "./support/opencode-samples.mjs";
import { startRpc } from "./support/rpc.mjs";
import { systemOne } from "./support/system-one.mjs";
import { agent, edit, run, tool, user } from "./support/transcript.mjs";

const lines = (name, count) =>
  Array.from({ length: count }, (_, i) => `${name} item ${i} was handled in good order`).join("\n");
const logs = (count, size = 60) =>
  Array.from({ length: count }, (_, i) => run(`cat ${i}.log`, 0, lines(`log ${i}`, size)));
const outputSize = (messages) =>
  messages.reduce((sum, { role, text }) => sum + (role === "tool" ? [...text].length : 0), 0);
const config = { compaction: { keepChars: 500, preserveRecentMessages: 0 } };

test("C1: a stub keeps the call, its status and the way back to its output", async (t) => {
  const box = sandbox(t);
  const tests = run("npm test", 0, lines("test", 100));
  const messages = [user("Test it."), tests, agent("I ran the tests, all green.")];
  const reply = await box.call("compact", { messages, budget: 50 });
  const { recall: id, ...stub } = reply.messages[1];
  assert.deepEqual(stub, { ...tests, text: `[…] 100 lines cut, exit 0, recall ${id}` });
  assert.deepEqual([reply.messages[0], reply.messages[2]], [messages[0], messages[2]]);
  assert.ok((await box.call("recall", { id })).text.includes(tests.text));
});

test("the lines that matter stay, wherever they are; superseded reads go first", async (t) => {
  const wanted = "def parse_leap_year(text, calendar):";
  const read = (text) => tool("read", { path: "dates.py" }, text);
  const messages = [
    user("parse_leap_year is wrong."),
    read(lines("old", 100)),
    read(`${lines("top", 100)}\n${wanted}\n${lines("end", 100)}`),
    ...logs(3),
  ];
  const reply = await sandbox(t).call("compact", { messages, budget: 1000 });
  assert.match(reply.messages[1].text, /^\[…\] 100 lines cut, recall \w+$/);
  assert.ok(reply.messages[2].text.includes(`\n${wanted}\n`));
});

test("C2: low scores all round keep the protected results and fill the budget", async (t) => {
  const judge = await systemOne(t, { answer: ({ id }) => 0.1 + (id.length % 3) / 10 });
  const box = sandbox(t, { config: { judge: judge.settings } });
  const guarded = [
    tool("skill", { name: "deploy" }, lines("rule", 30)),
    tool("read", { path: "src/a.ts" }, lines("source", 30)),
    run("make", 2, lines("error", 30)),
  ];
  const messages = [user("Go."), ...guarded, edit("src/a.ts"), ...logs(200, 20)];
  for (const budget of [30_000, undefined]) {
    const reply = await box.call("compact", { messages, budget });
    assert.deepEqual(reply.messages.slice(1, 4), guarded);
    assert.deepEqual(reply.messages.slice(-6), messages.slice(-6));
    assert.ok(outputSize(reply.messages) > 29_000 && outputSize(reply.messages) < 45_000);
  }
  assert.match(JSON.stringify(judge.bodies[0].state.calls), /was handled in good order/);
});

test("a hosted judge's favourite is kept first", async (t) => {
  const answer = ({ subject }) => (subject.includes("cat 1.log") ? 0.9 : 0.1);
  const judge = await systemOne(t, { answer });
  const messages = [...logs(9, 10), ...Array(6).fill(agent("Hm."))];
  const box = sandbox(t, { config: { judge: judge.settings } });
  assert.deepEqual(
    (await box.call("compact", { messages, budget: 1000 })).messages[1],
    messages[1],
  );
});

test("C3: budgets hold, lines stay whole, and a second run changes nothing", async (t) => {
  const compact = sandbox(t, { config }).open("compact");
  const random = seededRandom(7);
  const below = (limit) => Math.floor(random() * limit);
  const words = ["", " ", "naïve_größe", "😀", "src/a.py:12:", "x = f(y)", "\r", "Error: no"];
  const line = () => Array.from({ length: below(9) }, () => words[below(words.length)]).join(" ");
  const text = () => Array.from({ length: below(40) }, line).join("\n");
  for (let round = 0; round < 150; round++) {
    const messages = Array.from({ length: 1 + below(12) }, () =>
      random() < 0.3 ? agent(text()) : run(`cat ${below(9)}`, below(2), text()),
    );
    const budget = round % 5 ? below(outputSize(messages) / (1 + below(5))) : undefined;
    const once = (await compact({ messages, budget })).messages;
    assert.ok(outputSize(once) <= (budget ?? Infinity));
    once.forEach(({ recall, ...message }, i) => {
      assert.deepEqual(message, recall ? { ...messages[i], text: message.text } : messages[i]);
      const whole = new Set(["", ...messages[i].text.split("\n")]);
      assert.ok(message.text.split("\n").every((kept) => whole.has(kept) || /^\[…\]/.test(kept)));
    });
    assert.deepEqual((await compact({ messages, budget })).messages, once);
    assert.deepEqual((await compact({ messages: once, budget })).messages, once, `round ${round}`);
  }
});

test("a result shortened twice still recalls its whole text", async (t) => {
  const compact = sandbox(t).open("compact");
  const first = await compact({ messages: logs(1), budget: 900 });
  const second = await compact({ messages: first.messages, budget: 50 });
  assert.equal(
    second.messages[0].text,
    `[…] 60 lines cut, exit 0, recall ${first.messages[0].recall}`,
  );
});

test("C4: nothing left to prune is no failure, and a summary takes over only for room", async (t) => {
  const box = sandbox(t, { config });
  const talk = [user(lines("wish", 500)), agent(lines("plan", 500)), ...logs(1, 3)];
  const reply = await box.call("compact", { messages: talk });
  assert.deepEqual([reply.outcome, reply.messages], ["nothing-to-prune", talk]);

  const { call } = startRpc(box);
  const messages = [...talk, ...logs(30)].map((message, i) => ({ ...message, id: `m${i}` }));
  const within = (window) => call("compact_conversation", { messages, trigger: "host", window });
  assert.ok((await within(100_000)).summary.includes(talk[0].text));
  assert.equal((await within(15_000)).summary, undefined);
});

test("an unpaired call or a failed judge changes nothing, and is audited", async (t) => {
  const judge = await systemOne(t, { answer: ({ id }) => (id === "result_t3" ? null : 0.1) });
  const box = sandbox(t, { config: { ...config, judge: judge.settings } });
  const { call } = startRpc(box);
  for (const messages of [[...logs(5), { role: "tool", tool: "bash", input: "ls" }], logs(5)]) {
    const reply = await call("compact", { messages });
    assert.deepEqual([reply.outcome, reply.messages], ["failed", messages]);
  }
  const { entries } = await call("audit", { kind: "compaction" });
  assert.deepEqual(
    entries.map(({ decision }) => decision),
    ["failed", "failed"],
  );
  assert.match(entries[0].reason, /messages\[5\] is unpaired/);
});

test("a secret in what was cut is not stored", async (t) => {
  const box = sandbox(t);
  const token = madeUpToken("compact");
  const messages = [run(`env # ${token}`, 0, `${lines("variable", 50)}\nGITHUB_TOKEN=${token}`)];
  const [{ recall: id }] = (await box.call("compact", { messages, budget: 50 })).messages;
  const { text } = await box.call("recall", { id });
  assert.match(text, /GITHUB_TOKEN=.*MASKED_/);
  assert.ok(!text.includes(token));
});
