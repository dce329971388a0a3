// What discern has acknowledged survives a kill, a full disk and other processes; caches rebuild.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { query } from "./support/databases.mjs";
import { sandbox, seededRandom } from "./support/discern.mjs";
import { loopback } from "./support/loopback.mjs";
import { madeUpToken } from "./support/opencode-samples.mjs";
import { startRpc } from "./support/rpc.mjs";
import { systemOne } from "./support/system-one.mjs";

const random = seededRandom(14);
const word = () => Math.floor(random() * 36 ** 5).toString(36);
// Hardly compressible, so that one run spans several pages of the database.
const longText = Array.from({ length: 800 }, word).join(" ");
const newRun = (name) => ({ query: "jobs", name, steps: [{ stage: "search" }] });
const decision = (state) => ({ state, questions: { ok: { type: "noul", instructions: "Good?" } } });
const eight = (make) => Promise.all(Array.from({ length: 8 }, (_, index) => make(index)));

async function setUp(t) {
  const value = [{ url: "https://queue.example.com/", name: "Jobs", text: longText }];
  const search = await loopback(t, () => ({ json: { code: 200, data: { webPages: { value } } } }));
  const judge = await systemOne(t, { answer: () => 0.25 });
  const box = sandbox(t, {
    config: { judge: judge.settings, search: { endpoint: search.url, apiKey: "test-key" } },
  });
  for (let file = 0; file < 40; file++) box.write(`notes/${file}.md`, `${longText}\n`);
  box.write("retry.js", "export function retryFailedJob(job) {}\n");
  return Object.assign(box, { state: join(box.env.DISCERN_HOME, "state/state.db") });
}

/** Saves runs until the process ends or fails. Gives those that it acknowledged, and its error. */
async function saveRuns(child, count, onSaved = () => {}) {
  const runs = [];
  child.stdin.end(`${JSON.stringify(newRun("Saved"))}\n`.repeat(count));
  let error;
  for await (const line of createInterface({ input: child.stdout })) {
    if (!line.endsWith("}")) break;
    const reply = JSON.parse(line);
    if (reply.error) error ??= reply.error;
    else onSaved(runs.push(reply));
  }
  return { runs, error };
}

/** Has an engine record `count` entries, and gives how many it acknowledged before it ended. */
async function logEntries(rpc, count, onLogged = () => {}) {
  for (let logged = 0; logged < count; logged++) {
    const reply = rpc.request("switched", { state: logged % 2 ? "on" : "off" });
    if (!(await Promise.race([reply, rpc.child.ended]))?.result) return logged;
    onLogged(logged + 1);
  }
  return count;
}

async function assertWhole(box, runs) {
  assert.equal(query(box.state, "PRAGMA integrity_check"), "ok");
  const get = box.open("lab_get");
  for (const run of runs) assert.deepEqual(await get({ id: run.id }), run);
  for (const { id } of (await box.call("lab_list", {})).runs) assert.ok((await get({ id })).steps);
  const { entries } = await box.call("audit", { limit: 50_000 });
  assert.doesNotMatch(JSON.stringify(entries), /damaged/);
  return entries.length;
}

async function assertFinds(box) {
  const reply = await box.call("find", { query: "retry a failed job", limit: 1 });
  assert.match(JSON.stringify(reply), /retry\.js/);
}

const limitFileSize = (child, bytes) =>
  execFileSync("prlimit", [`--pid=${child.pid}`, `--fsize=${bytes}:`]);

test("a kill during writes loses nothing that was acknowledged", async (t) => {
  const box = await setUp(t);
  const runs = [];
  let logged = 0;
  for (let round = 0; round < 8; round++) {
    const killSoon = (child) => (done) => {
      if (done === 2) sleep(random() * 15).then(() => child.kill("SIGKILL"));
    };
    const [lab, rpc] = [box.spawn(["call", "lab_run"]), startRpc(box)];
    const [saved, entries] = await Promise.all([
      saveRuns(lab, 500, killSoon(lab)),
      logEntries(rpc, 50_000, killSoon(rpc.child)),
    ]);
    assert.equal(saved.error, undefined);
    runs.push(...saved.runs);
    logged += entries;
  }
  assert.ok(runs.length >= 16 && logged >= 16);
  assert.ok((await assertWhole(box, runs)) >= logged);
});

test("a full disk is an error that names the file, and passes once there is room", async (t) => {
  const box = await setUp(t);
  const lab = box.spawn(["call", "lab_run"]);
  limitFileSize(lab, 150_000);
  const { runs, error } = await saveRuns(lab, 40);
  assert.ok(runs.length > 0);
  assert.match(error?.message ?? "no error", /state\.db/);

  const rpc = startRpc(box);
  assert.equal(await logEntries(rpc, 2), 2);
  limitFileSize(rpc.child, 0);
  assert.equal(await logEntries(rpc, 2), 2);
  assert.match(JSON.stringify(rpc.notices), /audit log is not being kept/);
  // What needs the disk only as a cache goes on working.
  const { items } = await rpc.call("mask", { items: [{ text: madeUpToken("full") }] });
  assert.match(items[0].text, /^MASKED_/);
  assert.equal((await rpc.call("decide", decision("full"))).answers.ok.noul, 0.25);
  assert.match(JSON.stringify(await rpc.call("find", { query: "retry failed job" })), /retry\.js/);

  limitFileSize(rpc.child, "unlimited");
  assert.equal(await logEntries(rpc, 2), 2);
  await rpc.call("decide", decision("room"));
  assert.equal((await rpc.call("decide", decision("room"))).cached, true);
  assert.equal(await assertWhole(box, runs), 4);
});

const damages = {
  overwritten: (bytes) => bytes.fill("not a database "),
  "cut short": (bytes) => bytes.subarray(0, Math.floor(bytes.length / 3)),
  "zeroed after the header": (bytes) => bytes.fill(0, Math.min(200, bytes.length)),
  speckled: (bytes) => bytes.map((byte, at) => (at % 97 === 96 ? byte ^ 0x55 : byte)),
};

test("damaged caches rebuild, and give the same answers", async (t) => {
  const box = await setUp(t);
  const cache = join(box.env.DISCERN_HOME, "cache");
  await box.call("decide", decision("same"));
  await assertFinds(box);
  for (const [name, damage] of Object.entries(damages)) {
    query(join(cache, "cache.db"), "PRAGMA wal_checkpoint(TRUNCATE)");
    for (const [path, bytes] of box.stored()) {
      if (path.startsWith(cache)) writeFileSync(path, damage(bytes));
    }
    assert.equal((await box.call("decide", decision("same"))).answers?.ok.noul, 0.25, name);
    assert.equal((await box.call("decide", decision("same"))).cached, true, name);
    await assertFinds(box);
  }
});

test("damaged state is named and left as it is, and the guards go on working", async (t) => {
  const box = await setUp(t);
  await box.call("lab_run", newRun("Kept"));
  await logEntries(startRpc(box), 1);
  const copy = join(box.root, "copy.db");
  query(box.state, `VACUUM INTO '${copy}'`);
  for (const [name, damage] of Object.entries(damages)) {
    const other = await setUp(t);
    const damaged = damage(readFileSync(copy));
    other.write(other.state, damaged);
    const { error } = await other.call("lab_run", newRun("New"));
    assert.match(error?.message ?? "no error", /state\.db is damaged.*move it away/, name);
    const rpc = startRpc(other);
    const token = madeUpToken(name);
    const { values } = await rpc.call("tool_result", { tool: "wiki_page", values: [token] });
    assert.match(values[0], /^MASKED_/, name);
    assert.equal((await rpc.call("decide", decision("any"))).answers.ok.noul, 0.25, name);
    // The first page may be switched to write-ahead logging before the damage shows.
    assert.ok(readFileSync(other.state).subarray(100).equals(damaged.subarray(100)), name);
  }
});

test("eight processes on one new home lose nothing and agree on placeholders", async (t) => {
  const box = await setUp(t);
  const [saved, logged, scrubbed] = await Promise.all([
    eight(() => saveRuns(box.spawn(["call", "lab_run"]), 5)),
    eight(() => logEntries(startRpc(box), 25)),
    eight(() => box.call("scrub", { text: madeUpToken("shared") })),
  ]);
  const runs = saved.flatMap((each) => each.runs);
  assert.deepEqual([runs.length, ...logged], [40, ...Array(8).fill(25)]);
  assert.equal(await assertWhole(box, runs), 200);
  assert.equal(new Set(scrubbed.map(({ text }) => text)).size, 1);
  await eight(() => assertFinds(box));
});
