import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { sandbox, seededRandom } from "./support/discern.mjs";
import { startRpc } from "./support/rpc.mjs";
import { MOCK_KEY, systemOne } from "./support/system-one.mjs";

const noul = (instructions) => ({ type: "noul", instructions });
const simple = (state = "The build is green.") => ({
  state,
  questions: { ok: noul("Is it well?") },
});
const KEY = ["ghp", "Zq7Rk2Vw9Xb4Nc8Md3Lf6Hs1Jt5Py0Ga2UeK"].join("_");

async function setUp(t, mockOptions, { judge, ...config } = {}) {
  const mock = await systemOne(t, mockOptions);
  return {
    mock,
    box: sandbox(t, { config: { judge: { ...mock.settings, ...judge }, ...config } }),
  };
}

describe("decide", { concurrency: 4 }, () => {
  test("answers all three types, with options in the order given", async (t) => {
    const answer = ({ id }) => ({ safe: 0.65, verdict: "ask", clarity: 2 })[id];
    const { mock, box } = await setUp(t, { answer });
    const questions = {
      safe: { ...noul("Is it safe?"), criteria: { true: "It only reads." } },
      verdict: { type: "choice", criteria: { run: null, ask: "Confirm it.", deny: null } },
      clarity: { type: "score", criteria: ["poor", "fair", "good"] },
    };
    const reply = await box.call("decide", { model: "jev-latest", state: { a: "ls" }, questions });
    assert.deepEqual(reply, {
      model: "jev-1.14.0",
      answers: {
        safe: { type: "noul", noul: 0.65 },
        verdict: {
          type: "choice",
          choice: "ask",
          confidence: 0.85,
          probabilities: { run: 0.05, ask: 0.9, deny: 0.05 },
        },
        clarity: {
          type: "score",
          score: 1.85,
          confidence: 0.77,
          legend: { 0: "poor", 1: "fair", 2: "good" },
          probabilities: { 0: 0.05, 1: 0.05, 2: 0.9 },
        },
      },
      usage: { input_tokens: mock.tokens, output_tokens: 18, cost: 0, requests: 1 },
      cached: false,
    });
    assert.deepEqual(Object.keys(mock.bodies[0].questions.verdict.criteria), [
      "run",
      "ask",
      "deny",
    ]);

    const again = await box.call("decide", { state: { a: "ls" }, questions });
    assert.deepEqual([again.answers, again.cached, mock.requests.length], [reply.answers, true, 1]);
    assert.deepEqual((await box.call("status", {})).judge.usage.total, reply.usage);
  });

  test("the verb prints an answer a line, and prices a provider's tokens", async (t) => {
    const answer = ({ question }) => (question.instructions.includes("bug") ? 0.93 : 0.1);
    const { box } = await setUp(t, { answer }, { judge: { provider: "typesafe" } });
    const run = await box.run(["decide", "Is it a bug?", "Is it praise?"], {
      input: "It crashes.",
    });
    assert.equal(run.stdout, "yes 0.93\tIs it a bug?\nno  0.10\tIs it praise?\n");
    assert.match(run.stderr, /jev-1\.14\.0, \d+ tokens, \$0\.00001\d/);
  });

  test("with no judge it explains the ways to get one, whatever the environment holds", async (t) => {
    const mock = await systemOne(t, { key: null });
    const box = sandbox(t, { env: { JEV_ENDPOINT: mock.endpoint, TYPESAFE_API_KEY: "unused" } });
    const { error } = await box.call("decide", simple());
    assert.match(error.message, /set judge\.provider to "typesafe".*"opencode".*Ollama/);
    assert.equal(mock.requests.length, 0);
  });

  test("a key from the environment does not go to another endpoint", async (t) => {
    const mock = await systemOne(t, { key: null });
    const env = { JEV_ENDPOINT: mock.url, JEV_MODEL: "nimble", TYPESAFE_API_KEY: "not-for-you" };
    const box = sandbox(t, { config: { judge: { provider: "typesafe" } }, env });
    assert.equal((await box.call("decide", simple())).answers.ok.noul, 0.5);
    assert.equal(mock.requests[0].headers.authorization, undefined);
    assert.equal(mock.bodies[0].model, "nimble");
  });

  test("a configured key stays with the endpoint configured beside it", async (t) => {
    const { box } = await setUp(t);
    const other = await systemOne(t, { key: null });
    const run = await box.run(["decide", "Is it?", "-t", "x", "--endpoint", other.endpoint]);
    assert.equal(run.status, 0, run.stderr);
    assert.equal(other.requests[0].headers.authorization, undefined);
  });

  test("the host as judge gets masked text, and is validated and cached alike", async (t) => {
    const box = sandbox(t, { config: { judge: { provider: "opencode" } } });
    const asked = [];
    const decide = (request) => {
      asked.push(request.state);
      return { model: "jev-1.13", answers: { ok: { noul: asked.length === 1 ? 3 : 0.3 } } };
    };
    const { call } = startRpc(box, { decide });
    await assert.rejects(call("decide", simple(KEY)), /from 0 to 1/);
    for (const cached of [false, true]) {
      const reply = await call("decide", simple(KEY));
      assert.deepEqual([reply.answers.ok.noul, reply.cached], [0.3, cached]);
    }
    assert.match(asked.join(" "), /^MASKED_\w+ MASKED_\w+$/);
    assert.match((await box.call("decide", simple())).error.message, /only inside OpenCode/);
  });

  const refusal = (status, json, headers) => ({ status, json, headers });
  const answering = (ok) => ({ json: { model: "m", answers: { ok }, usage: {} } });
  const soon = { "retry-after-ms": "1" };
  for (const [name, reply, code, message, requests] of [
    ["400", refusal(400, { detail: { message: "Unknown model" } }), "invalid", /Unknown model/, 1],
    [
      "too many tokens",
      refusal(400, { detail: { error_type: "max_tokens_exceeded" } }),
      "too_large",
      /smaller pieces/,
      1,
    ],
    ["401", refusal(401, { error: `bad ${MOCK_KEY}` }), "denied", /bad \[key\].*judge\.apiKey/, 1],
    ["402", refusal(402, { error: { message: "No credit" } }), "quota", /No credit.*add funds/, 1],
    ["403", refusal(403, { message: "Free tier" }), "denied", /refused access/, 1],
    [
      "422",
      refusal(422, { detail: [{ loc: ["body", "state"], msg: "Missing" }] }),
      "invalid",
      /body\.state: Missing/,
      1,
    ],
    ["429 for a moment", refusal(429, {}, soon), "quota", /limiting requests/, 3],
    ["429 for long", refusal(429, {}, { "retry-after": "30" }), "quota", /again in 30 s/, 1],
    ["503", { status: 503, body: "<html>", headers: soon }, "unavailable", /\(HTTP 503\)/, 3],
    ["a stall", "stall", "timeout", /timed out.*judge\.timeoutMs/, 1],
    ["a cut-off body", "cut", "unavailable", /cut off/],
    ["a page", { body: "<html>" }, "unavailable", /not a JSON object/, 1],
    ["a missing answer", answering(undefined), "unavailable", /"ok" is missing/, 1],
    ["an answer out of range", answering({ noul: 7 }), "unavailable", /from 0 to 1/, 1],
    [
      "a state that the server cut",
      { json: { answers: { ok: { noul: 0 } }, usage: { truncated: true } } },
      "too_large",
      /only part/,
      1,
    ],
  ]) {
    test(`${name} is a one-line error and is not cached`, async (t) => {
      const { mock, box } = await setUp(t, {}, { judge: { timeoutMs: 1500 } });
      const decide = box.open("decide");
      mock.always = reply;
      const { error } = await decide(simple());
      assert.equal(error.code, code);
      assert.match(error.message, message);
      assert.doesNotMatch(error.message, /\n/);
      if (requests) assert.equal(mock.requests.length, requests);
      mock.always = undefined;
      assert.equal((await decide(simple())).cached, false);
    });
  }

  test("retries wait as long as the server asks", async (t) => {
    const { mock, box } = await setUp(t);
    mock.script.push(refusal(429, {}, { "retry-after": "1" }), refusal(529, {}, soon));
    const started = performance.now();
    assert.equal((await box.call("decide", simple())).answers.ok.noul, 0.5);
    assert.ok(performance.now() - started >= 1000);
    const counts = mock.requests.map(({ headers }) => headers["x-typesafe-retry-count"]);
    assert.deepEqual(counts, [undefined, "1", "2"]);
  });

  test("however requests are split, each answer reaches its question", async (t) => {
    const random = seededRandom(4);
    const answer = ({ question }) => Number(question.instructions.split(" ")[0]);
    for (const limits of [{ maxQuestions: 64 }, { maxQuestions: 5 }, { maxTokens: 1500 }]) {
      const { box } = await setUp(t, { answer, ...limits });
      const expected = Array.from({ length: 70 + Math.floor(random() * 100) }, () =>
        Number(random().toFixed(2)),
      );
      const questions = expected.map((p, i) => ({ id: `q${i}`, ...noul(`${p} is it likely?`) }));
      const { answers, usage } = await box.call("decide", { state: "text", questions });
      assert.deepEqual(
        Object.values(answers).map((each) => each.noul),
        expected,
      );
      assert.ok(usage.requests > 1);
    }
  });

  test("a state that fits no request fails after a few tries", async (t) => {
    const { mock, box } = await setUp(t, { maxTokens: 1000 });
    const questions = Array.from({ length: 64 }, (_, i) => ({ id: `q${i}`, ...noul(`${i}?`) }));
    const { error } = await box.call("decide", { state: "word ".repeat(1000), questions });
    assert.equal(error.code, "too_large");
    assert.equal(mock.requests.length, 7);
  });

  test("R6: no secret reaches the judge, and no judged text the disk", async (t) => {
    const { mock, box } = await setUp(t, {
      answer: ({ question }) => Object.keys(question.criteria)[1],
    });
    const criteria = { marmalade: null, [KEY]: null };
    const request = {
      state: { note: `zeppelin ${KEY}` },
      questions: { pick: { type: "choice", instructions: `quixotic ${KEY}?`, criteria } },
    };
    const shown = await box.call("decide", { ...request, dryRun: true });
    assert.equal(mock.requests.length, 0);
    for (const cached of [false, true]) {
      const reply = await box.call("decide", request);
      assert.deepEqual([reply.answers.pick.choice, reply.cached], [KEY, cached]);
    }
    assert.deepEqual(mock.bodies, [{ model: "jev-latest", ...shown }]);
    assert.ok(!mock.requests[0].body.includes(KEY.slice(4, 16)));
    for (const [path, bytes] of box.stored()) {
      for (const word of [KEY, MOCK_KEY, "zeppelin", "quixotic", "marmalade"]) {
        assert.ok(!bytes.includes(word), `${word} in ${path}`);
      }
    }
  });
});

describe("the answer cache", { concurrency: 4 }, () => {
  test("forgets an alias's answers once it stands for a new version", async (t) => {
    const { mock, box } = await setUp(t);
    const decide = box.open("decide");
    await decide(simple("old"));
    mock.model = "jev-1.15.0";
    assert.equal((await decide(simple("old"))).model, "jev-1.14.0");
    await decide(simple("new"));
    assert.equal((await decide(simple("old"))).model, "jev-1.15.0");
  });

  test("drops the oldest answers past its size", async (t) => {
    const { box } = await setUp(t, {}, { cache: { maxMegabytes: 0.001 } });
    const decide = box.open("decide");
    for (let i = 0; i < 20; i++) await decide(simple(`text ${i}`));
    assert.equal((await decide(simple("text 19"))).cached, true);
    assert.equal((await decide(simple("text 0"))).cached, false);
    assert.ok((await box.call("status", {})).judge.cache.entries <= 6);
  });

  for (const [name, cache, between] of [
    ["expires", { maxAgeDays: 1e-6 }, () => sleep(100)],
    ["can be switched off", false, () => {}],
    ["can be emptied", true, (box) => box.call("clear_answers", {})],
    [
      "survives damage",
      true,
      (box) => {
        for (const [path] of box.stored()) if (path.includes("/cache/")) box.write(path, "junk");
      },
    ],
  ]) {
    test(name, async (t) => {
      const { box } = await setUp(t, {}, { cache });
      await box.call("decide", simple());
      await between(box);
      assert.equal((await box.call("decide", simple())).cached, false);
    });
  }
});

describe("judge-many", { concurrency: 4 }, () => {
  test("keeps to its concurrency, sends a repeated item once, and caches in any order", async (t) => {
    let [active, most] = [0, 0];
    const answer = async ({ state }) => {
      most = Math.max(most, ++active);
      await sleep(20);
      active--;
      return { yes: 0.98, no: 0.02, maybe: 0.6 }[state.item.split(" ")[0]];
    };
    const { mock, box } = await setUp(t, { answer });
    const items = ["yes", "yes", "maybe", ...Array.from({ length: 9 }, (_, i) => `no ${i}`)];
    const request = { question: noul("Is `item` so?"), shared_context: { a: "b" }, concurrency: 3 };
    const { aggregate } = await box.call("judge_many", { ...request, items });
    assert.deepEqual(aggregate, {
      judged: 12,
      low_confidence_indexes: [2],
      mean: 0.228,
      yes: 3,
      no: 9,
    });
    assert.ok(most > 1 && most <= 3, `${most} at once`);
    await box.call("judge_many", { ...request, items: [...items].reverse() });
    assert.equal(mock.requests.length, 11);
  });

  test("the verb judges lines as Windows saves them, and counts choices", async (t) => {
    const { box } = await setUp(t, { answer: ({ state }) => state.split(":")[0] });
    const input = "\ufefffix: a\r\n\r\nfeature: b\rfix: c\r\n";
    const run = await box.run(["judge-many", "Kind?", "-o", "fix=A repair", "-o", "feature"], {
      input,
    });
    assert.equal(run.stdout, "fix 0.90\tfix: a\nfeature 0.90\tfeature: b\nfix 0.90\tfix: c\n");
    assert.match(run.stderr, /3 judged, 2 fix, 1 feature, 0 in doubt/);
  });

  test("one bad file does not fail the others", async (t) => {
    const { box } = await setUp(t, { answer: () => 1 });
    box.write("a.md", "Clear words.");
    box.write("b.bin", "\0\0");
    const run = await box.run([
      "judge-many",
      "Clear?",
      "a.md",
      "b.bin",
      "c.md",
      "-l",
      "no",
      "-l",
      "yes",
    ]);
    assert.equal(run.stdout, "0.90 of 1\ta.md\nfailed\tb.bin\nfailed\tc.md\n");
    assert.match(run.stderr, /b\.bin is not text/);
    assert.equal(run.status, 1);
  });

  test("stops sending to a judge that refuses everything", async (t) => {
    const { mock, box } = await setUp(t, {}, { judge: { apiKey: "wrong" } });
    const items = Array.from({ length: 500 }, (_, i) => `item ${i}`);
    const { error } = await box.call("judge_many", { items, question: noul("Is it?") });
    assert.match(error.message, /refused the key/);
    assert.ok(mock.requests.length < 30);
  });
});

test("checks prints the table with the user's changes", async (t) => {
  const advert = {
    id: "advert",
    instructions: "Is `results.<key>` an advert?",
    keep: { max: 0.6 },
  };
  const box = sandbox(t, { config: { gate: { checks: [advert], maxInjection: 0.7 } } });
  const { stdout } = await box.run(["checks"]);
  assert.match(
    stdout,
    /advert \(gate, noul, from your settings\)\n.*an advert\?\n.*0 to 0\.6 \(hosted\)/,
  );
  const { checks } = await box.call("checks", {});
  assert.equal(checks.find(({ id }) => id === "injection").thresholds.hosted.max, 0.7);
});
