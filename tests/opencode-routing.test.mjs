import assert from "node:assert/strict";
import { after, test } from "node:test";
import { callTool, startOpenCode, until } from "./support/opencode.mjs";
import { startTui } from "./support/opencode-tui.mjs";

const host = await startOpenCode();
after(() => host.close());

const easy = "fix the typo in the heading";
const hard = "find the race condition that intermittently deadlocks the scheduler";
const auto = { providerID: "discern", id: "auto" };
const read = callTool("read", { path: "notes.md" });

function open(options, config = {}) {
  const model = (input) => ({
    limit: { context: 200_000, output: 4000 },
    cost: { input, output: input * 5 },
  });
  const shop = {
    package: "@opencode/ai/providers/openai-compatible",
    settings: { baseURL: host.model.url, apiKey: "dummy" },
    models: { cheap: model(1), mid: model(3), big: model(5) },
  };
  return host.project({
    options,
    files: { "notes.md": hard },
    config: { providers: { shop }, ...config },
  });
}

const project = open({
  routes: { default: { candidates: ["shop/cheap", "shop/mid", "shop/big"] } },
});
const sent = ({ body }) => `${body.model} ${body.reasoning_effort}`;
const rests = (session) =>
  until(async () => (await session.api("GET", "")).model.id === "auto", "the return to Auto");
const pick = (session, model) => session.api("POST", "/model", { model });

test("Auto decides once for a prompt, and stands down after a pick by hand", async () => {
  const session = await project.session({ model: auto });
  const loop = await session.turn(easy, [read, read, "I propose a production schema migration."]);
  assert.deepEqual(loop.requests.map(sent), Array(3).fill("cheap low"));
  assert.equal((await project.ask("audit", { kind: "route" }, session)).length, 1);
  assert.equal(sent(await session.turn("ok do it")), "big high");
  await rests(session);
  const status = await project.ask("report", { name: "jev-status" }, session);
  assert.match(status, /Auto: shop\/cheap < shop\/mid < shop\/big/);
  assert.match(status, /last pick: Auto · big · high; .*work referred to/);

  await pick(session, { providerID: "shop", id: "big" });
  assert.equal(sent(await session.turn(easy)), "big undefined");
  assert.equal(await project.ask("route", {}, session), "");
  await pick(session, auto);
  assert.equal(sent(await session.turn(easy)), "cheap low");
});

test("a turn with no prompt, and one while discern is off, run on a real model", async () => {
  const session = await project.session({ model: auto });
  await session.turn(hard);
  await rests(session);
  await session.api("POST", "/synthetic", { text: "A background job has finished." });
  await session.settle();
  assert.deepEqual(session.requests.map(sent), ["big high", "big high"]);
  await project.ask("switch", { state: "off" }, session);
  assert.equal((await session.turn(easy)).body.model, "big");
});

test("a subagent is routed under its own profile", async () => {
  const session = await project.session({ model: auto });
  const task = { agent: "explore", description: "look", prompt: "where is the config parsed?" };
  const before = host.model.requests.length;
  await session.turn(hard, [callTool("subagent", task)], { answer: "once" });
  assert.deepEqual(host.model.requests.slice(before).map(sent), [
    "big high",
    "cheap low",
    "big high",
  ]);
});

test("a queued prompt leaves the running turn alone", async () => {
  const session = await project.session({ model: auto });
  const queue = async () => {
    await session.api("POST", "/prompt", { text: easy, delivery: "queue" });
    return read;
  };
  const { requests } = await session.turn(hard, [queue, "found it"]);
  assert.deepEqual(requests.map(sent), ["big high", "big high", "big low"]);
  await rests(session);
});

test("the next candidate takes over from a model that is out of quota", async () => {
  const own = open({ routes: { default: { candidates: ["shop/mid", "shop/big"] } } });
  const session = await own.session({ model: auto });
  const refusal = { status: 429, headers: { "retry-after": String(9 * 3600) } };
  const { requests } = await session.turn(hard, [refusal]);
  assert.deepEqual(requests.map(sent), ["big high", "mid high"]);
  assert.equal(sent(await session.turn(hard)), "mid high");
  assert.match(JSON.stringify(await own.ask("audit", {}, session)), /out of quota/);
});

test("with no settings, Auto and Auto Review divide the provider in use", async () => {
  const session = await open({}).session({ model: { providerID: "shop", id: "mid" } });
  await session.turn(easy);
  await pick(session, auto);
  assert.equal(sent(await session.turn(hard)), "mid high");
  await pick(session, { ...auto, id: "auto-review" });
  assert.equal(sent(await session.turn(hard)), "big high");
});

test("Auto as the configured model also serves titles, compaction and a pinned level", async () => {
  const routes = { default: { candidates: ["shop/cheap", "shop/big"] } };
  const own = open({ routes }, { model: "discern/auto" });
  const session = await own.session({ title: undefined });
  await session.turn(hard);
  await until(async () => (await session.api("GET", "")).title === "done", "the title");
  assert.equal(sent(session.requests.find(({ body }) => body.tools)), "big high");
  await rests(session);

  const before = session.requests.length;
  host.model.script(session.id, ["## Objective\n- Find the race"]);
  await session.api("POST", "/compact", {});
  await session.settle();
  assert.equal(session.requests[before]?.body.model, "big");
  const summary = (await session.api("GET", "/message")).find(({ type }) => type === "compaction");
  assert.match(summary.summary, /Find the race/);
  await rests(session);
  assert.equal(
    (await session.api("POST", "/generate", { prompt: "a side question" })).text,
    "done",
  );
  assert.match(session.requests.at(-1).text, /a side question/);
  await rests(session);

  await pick(session, { ...auto, variant: "high" });
  assert.equal(sent(await session.turn(easy)), "big high");
  await rests(session);
  assert.equal((await session.api("GET", "")).model.variant, "high");
});

test("an entry is never the host's default by itself", async () => {
  // The host passes over a configured model that it does not have.
  const session = await host.project({ config: { model: "gone/model" } }).session();
  await session.turn(easy);
  assert.notEqual((await session.project.api("GET", "/model/default")).providerID, "discern");
});

test("mode always sets the effort of a hand-picked model, unless a variant is pinned", async () => {
  const session = await open({ effort: { mode: "always" } }).session();
  assert.deepEqual(
    (await session.turn(hard, [read])).requests.map(sent),
    Array(2).fill("small high"),
  );
  assert.equal(sent(await session.turn(easy)), "small low");
  await pick(session, { providerID: "mock", id: "small", variant: "medium" });
  assert.equal(sent(await session.turn(hard)), "small medium");
});

test("the footer shows a decision made before the TUI attached, and follows the next", async (t) => {
  const session = await project.session({ model: auto });
  await session.turn(hard);
  await rests(session);
  const tui = await startTui(project, session);
  t.after(() => tui.close());
  await tui.sees(/Auto · big · high/);
  await tui.submit(easy);
  await tui.sees(/Auto · cheap · low/);
  await until(() => session.requests.length === 2, "the second request");
  assert.equal(sent(session.requests[1]), "cheap low");
});
