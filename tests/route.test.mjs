import assert from "node:assert/strict";
import { test } from "node:test";
import { sandbox, seededRandom } from "./support/discern.mjs";
import { startRpc } from "./support/rpc.mjs";
import { systemOne } from "./support/system-one.mjs";

const easy = "fix the typo in the heading";
const hard = "find the race condition that intermittently deadlocks the scheduler";
const levels = ["minimal", "low", "medium", "high", "xhigh"];

function model(name, price, fields = {}) {
  const [providerID, id] = name.split("/");
  return {
    providerID,
    id,
    cost: [{ input: price, output: price * 5, cache: { read: price / 10, write: price * 1.25 } }],
    limit: { context: 1_000_000 },
    time: { released: Date.UTC(2026, 0) },
    variants: ["low", "medium", "high"].map((id) => ({ id })),
    ...fields,
  };
}

const catalogue = [model("a/small", 1), model("a/mid", 3), model("a/big", 5)];
const routes = { default: { candidates: ["a/big", "a/small", "a/mid"] } };

function router(t, config = {}, options = {}) {
  const route = sandbox(t, { config: { routes, ...config }, ...options }).open("route");
  return (prompt, fields) => route({ prompt, selected: "discern/auto", catalogue, ...fields });
}

const pick = ({ model, level }) => `${model} ${level}`;

test("effort follows the task, rises with the stakes, and abstains when it cannot read", async (t) => {
  const effort = sandbox(t).open("effort");
  const [low, high] = [await effort({ prompt: easy }), await effort({ prompt: hard })];
  assert.deepEqual([low.level, high.level], ["minimal", "high"]);
  assert.ok(low.difficulty >= 0 && low.difficulty < high.difficulty && high.difficulty <= 1);
  const risky = await effort({ prompt: "drop the sessions table in production" });
  assert.ok(risky.highStakes && levels.indexOf(risky.level) >= 3, risky.reason);
  for (const prompt of ["ok do it", "найди причину взаимной блокировки"]) {
    const { level, source } = await effort({ prompt });
    assert.deepEqual([level, source], ["medium", "default"], prompt);
  }
  assert.match((await effort({ prompt: " " })).error.message, /give a `prompt`/);
});

test("a keyword counts only in the user's own words, and the caps come last", async (t) => {
  const effort = sandbox(t, { config: { effort: { maxEffort: "high" } } }).open("effort");
  const asked = await effort({ prompt: `UltraThink: ${easy}` });
  assert.deepEqual([asked.level, asked.source], ["high", "keyword"]);
  const paste = `${"log line\n".repeat(9)}ultrathink\n${"log line\n".repeat(9)}`;
  for (const text of [
    "`ultrathink`",
    '"ultrathink"',
    "\n```\nultrathink\n```",
    "ultrathink.md",
    paste,
  ]) {
    assert.notEqual((await effort({ prompt: `${easy} ${text}` })).source, "keyword", text);
  }
  assert.equal((await effort({ prompt: easy, agent: "plan" })).level, "medium");
  assert.equal((await effort({ prompt: hard, agent: "explore" })).level, "medium");
});

test("moving down must beat re-reading the cache; moving up need not", async (t) => {
  const route = router(t);
  const conversation = { model: "a/big", level: "high", tokens: 150_000, idleSeconds: 20 };
  const after = (change) => ({ conversation: { ...conversation, ...change } });
  const held = await route("fix that typo", after());
  assert.equal(pick(held), "a/big high");
  assert.match(held.reason, /a\/big stays.*150(\.0)?k cached.*the effort stays/);
  assert.equal(pick(await route("fix that typo", after({ tokens: 3000 }))), "a/small low");
  assert.equal(pick(await route("fix that typo", after({ idleSeconds: 7200 }))), "a/small low");
  assert.equal(pick(await route(hard, after({ model: "a/small", level: "low" }))), "a/big high");
  const safe = router(t, { effort: { cacheSafe: ["a/*"] } });
  assert.equal(pick(await safe("fix that typo", after())), "a/big low");
});

test("a short reply is routed by the work that it approves", async (t) => {
  const route = router(t);
  const after = (request, offer) => ({
    messages: [
      { role: "user", text: request },
      { role: "assistant", text: offer },
    ],
  });
  const migration = after("what next?", "I propose a schema migration of the live orders table.");
  assert.equal(pick(await route("ok do it", migration)), "a/big high");
  const typo = after("check the spelling", "There is a typo in the title. Shall I fix it?");
  assert.equal(pick(await route("ok do it", typo)), "a/small low");
});

test("tool results and reminders are not taken for the request", async (t) => {
  const effort = sandbox(t).open("effort");
  const messages = [
    { role: "user", text: easy },
    ...Array(6).fill({ role: "user", tool: "read", text: `ultrathink ${hard}` }),
    { role: "user", text: `<system-reminder>${hard}</system-reminder>` },
  ];
  assert.deepEqual(await effort({ messages }), await effort({ prompt: easy }));
});

test("models that cannot take the conversation are removed first", async (t) => {
  const route = router(t, { routes: { default: { candidates: ["b/tiny", "a/big"] } } });
  const chosen = async (fields, conversation) => {
    const request = { catalogue: [model("b/tiny", 0.1, fields), ...catalogue], conversation };
    return (await route(easy, request)).model;
  };
  const cold = { model: "a/big", tokens: 300_000, idleSeconds: 7200 };
  assert.equal(await chosen({}, cold), "b/tiny");
  assert.equal(await chosen({ limit: { context: 128_000 } }, cold), "a/big");
  assert.equal(await chosen({}, { ...cold, signedReasoning: true }), "a/big");
  assert.equal(await chosen({ capabilities: { input: ["text"] } }, { images: true }), "a/big");
});

test("after a quota error the next candidate takes over, and the user is told", async (t) => {
  const box = sandbox(t, { config: { routes } });
  const rpc = startRpc(box);
  const { call } = rpc;
  const route = () => call("route", { prompt: hard, selected: "discern/auto", catalogue });
  const failure = { model: "a/big", status: 429 };
  assert.equal((await call("route_error", { ...failure, retryAfterMs: 2000 })).exhausted, false);
  assert.equal((await route()).model, "a/big");
  await call("route_error", { ...failure, retryAfterMs: 9 * 3_600_000 });
  assert.equal((await route()).model, "a/mid");
  assert.match(JSON.stringify(rpc.notices), /a\/big.*540 minutes/);
});

test("pools are cut from the current provider's catalogue", async (t) => {
  const listed = [
    model("other/best", 9),
    ...[0.2, 1, 2, 3, 4, 5].map((price) => model(`a/m${price}`, price)),
    model("a/m-free", 0),
    model("a/m-contributor", 0.01),
    model("a/ancient", 15, { time: { released: Date.UTC(2023, 0) } }),
    model("a/pro", 150),
    model("a/retired", 6, { status: "deprecated" }),
    model("a/toolless", 0.1, { capabilities: { tools: false } }),
  ];
  const request = { catalogue: listed, recent: ["a/m1"], favorites: ["a/m-free"] };
  const box = sandbox(t, { config: { routes: { starred: { favorites: true } } } });
  assert.deepEqual((await box.call("route_pools", request)).pools, {
    auto: ["a/m0.2", "a/m2", "a/m4"],
    "auto-review": ["a/m1", "a/m3", "a/m5"],
    starred: ["a/m-free"],
  });
});

test("for any catalogue, entries resolve and Review shares no model with Auto", async (t) => {
  const box = sandbox(t, { config: { routes: { default: { fallback: "a/m0" } } } });
  const [pools, route] = [box.open("route_pools"), box.open("route")];
  const random = seededRandom(9);
  for (let round = 0; round < 40; round++) {
    const catalogue = Array.from({ length: 1 + Math.floor(random() * 8) }, (_, i) =>
      model(`a/m${i}`, Math.floor(random() * 6), { limit: { context: random() * 400_000 } }),
    );
    const cut = (await pools({ catalogue })).pools;
    assert.ok(!cut["auto-review"].some((id) => [...cut.auto, "a/m0"].includes(id)));
    for (const selected of ["discern/auto", "discern/auto-review"]) {
      const conversation = { tokens: random() * 400_000 };
      assert.match(
        (await route({ prompt: easy, selected, catalogue, conversation })).model,
        /^a\/m/,
      );
    }
  }
});

test("Review turns to another provider before it shares Auto's model", async (t) => {
  const own = [model("a/only", 3), model("b/m-free", 0)];
  const both = [...own, model("b/other", 2)];
  const picks = (routes, catalogue) => {
    const box = sandbox(t, { config: { routes } });
    const request = { prompt: easy, catalogue, recent: ["a/only"] };
    const pickOf = async (selected) => (await box.call("route", { ...request, selected })).model;
    return Promise.all(["discern/auto", "discern/auto-review"].map(pickOf));
  };
  assert.deepEqual(await picks({}, both), ["a/only", "b/other"]);
  assert.deepEqual(await picks({ review: { candidates: ["a/only"] } }, both), [
    "b/other",
    "a/only",
  ]);
  assert.deepEqual(await picks({}, own), ["a/only", "a/only"]);
  const confined = { review: { pool: { providers: ["a"] } } };
  assert.deepEqual(await picks(confined, both), ["a/only", "a/only"]);
});

test("a level maps to the model's own variants, or else to a template", async (t) => {
  const optionTemplates = { "*": { wrong: 1 }, "a/*": { thinking: { level: "{effort}" } } };
  const route = router(t, { effort: { mode: "always", optionTemplates } });
  const on = (variants, fields) =>
    route(hard, { selected: "a/x", catalogue: [model("a/x", 1, { variants })], ...fields });
  const custom = [{ id: "deep", settings: { reasoningEffort: "xhigh" } }, { id: "medium" }];
  const mapped = await on(custom);
  assert.deepEqual([mapped.variant, mapped.options], ["deep", undefined]);
  assert.deepEqual((await on([{ id: "none" }])).options, { thinking: { level: "high" } });
  assert.equal((await on(custom, { variant: "medium" })).model, undefined);
  assert.equal((await on(custom, { agent: "Title" })).model, undefined);
  assert.equal((await router(t)(hard, { selected: "a/big" })).model, undefined);
  assert.equal(pick(await router(t, { effort: false })(hard)), "a/big undefined");
  assert.equal(pick(await route(easy, { variant: "high" })), "a/big high");
});

test("an unknown model, an empty catalogue or a missing encoder changes nothing", async (t) => {
  const route = router(t, { effort: { mode: "always" } });
  const unknown = await route(easy, { selected: "a/gone" });
  assert.deepEqual(
    [unknown.model, unknown.problems],
    [undefined, ["a/gone is not in the host's catalogue"]],
  );
  const empty = await route(easy, { catalogue: [] });
  assert.equal(empty.model, undefined);
  assert.match(empty.problems.at(-1), /Auto has no model/);
  const blind = await router(
    t,
    {},
    { models: false },
  )(hard, { conversation: { model: "a/small" } });
  assert.equal(pick(blind), "a/small undefined");
  assert.match(blind.problems[0], /gave no answer/);
});

test("a hosted judge is asked for model and effort separately, with masked context", async (t) => {
  const answers = { route: "a/mid", reasoning_effort: "low", high_stakes: 0.9 };
  const judge = await systemOne(t, { answer: ({ id }) => answers[id] });
  const route = router(t, {
    judge: judge.settings,
    cache: false,
    routes: { default: { ...routes.default, fallback: "a/small" } },
    agents: { docs: { criteria: "whichever writes the best prose" } },
  });
  const token = `ghp_${"k3Zq8Lm2Xv9Rt5Wn7Yb4Hc6Jd1Fg0PsAeUiO"}`;
  const messages = [{ role: "assistant", text: `Shall I use ${token}?` }];
  assert.equal(pick(await route("go ahead", { messages, agent: "docs" })), "a/mid medium");
  const [{ state, questions }, ...others] = judge.bodies;
  assert.equal(others.length, 0);
  assert.deepEqual(Object.keys(questions.route.criteria), ["a/small", "a/mid", "a/big"]);
  assert.deepEqual(Object.keys(questions.reasoning_effort.criteria), levels);
  assert.equal(state.stance, "whichever writes the best prose");
  assert.match(state.recent[0].text, /^Shall I use (?!ghp_k3)/);

  judge.script.push({ status: 400 });
  const failed = await route(hard);
  assert.equal(pick(failed), "a/small undefined");
  assert.match(failed.problems[0], /gave no answer/);
});
