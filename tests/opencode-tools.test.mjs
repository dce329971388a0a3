import assert from "node:assert/strict";
import { after, test } from "node:test";
import { loopback } from "./support/loopback.mjs";
import { callTool, startOpenCode } from "./support/opencode.mjs";
import {
  decisionProvider,
  directive,
  filler,
  madeUpToken,
  page,
} from "./support/opencode-samples.mjs";
import { MOCK_KEY, systemOne } from "./support/system-one.mjs";

const host = await startOpenCode();
after(() => host.close());

const ours = (tools) =>
  Object.keys(tools)
    .filter((name) => /^jev_|^recall$/.test(name))
    .sort();
const questions = [
  { id: "green", type: "noul", instructions: "Did it pass?", criteria: { true: "no failures" } },
  {
    id: "next",
    type: "choice",
    instructions: "What next?",
    criteria: { ship: "done", fix: "broken" },
  },
  { id: "risk", type: "score", instructions: "How risky?", criteria: ["safe", "risky"] },
];
const decide = callTool("jev_decide", { summary: "check", state: { log: "12 passed" }, questions });

test("only tools that work are listed, and their descriptions are short", async (t) => {
  const listed = async (options) => (await host.project({ options }).turn("hello")).tools;
  assert.deepEqual(ours(await listed({})), ["jev_find", "jev_screen", "recall"]);
  assert.deepEqual(ours(await listed({ tools: false, find: false })), ["recall"]);

  const tools = await listed({ judge: (await systemOne(t)).settings });
  assert.deepEqual(ours(tools), [
    "jev_decide",
    "jev_find",
    "jev_judge_many",
    "jev_screen",
    "recall",
  ]);
  // At a cautious 3.5 characters a token, and counting the schemas too.
  const definitions = ours(tools).map(
    (name) => tools[name].description + JSON.stringify(tools[name].parameters),
  );
  assert.ok(definitions.join("").length / 3.5 < 800, `${definitions.join("").length} characters`);
});

test("the host judges with the user's own login, and never sees a secret", async (t) => {
  const judge = await systemOne(t);
  const token = madeUpToken("judged");
  const options = { judge: { provider: "opencode", model: "judge/jev-next" } };
  const project = host.project({ options, config: decisionProvider(judge) });
  const many = {
    summary: "each",
    items: ["one", `two ${token}`],
    question: { type: "noul", instructions: "Short?" },
    aggregate: "mean",
  };
  const { results } = await project.turn("go", [decide, decide, callTool("jev_judge_many", many)]);

  const [first, second, third] = results.map((result) => JSON.parse(result));
  const { green, next, risk } = first.answers;
  assert.deepEqual([green.noul, next.choice, risk.score], [0.5, "ship", 0.1]);
  assert.deepEqual([first.summary, first.cached, second.cached], ["check", false, true]);
  assert.deepEqual(
    third.results.map(({ answer }) => answer.noul),
    [0.5, 0.5],
  );

  const { headers, body } = judge.requests[0];
  assert.equal(headers.authorization, `Bearer ${MOCK_KEY}`);
  assert.equal(JSON.parse(body).model, "jev-next");
  assert.match(body, /no failures/);
  assert.ok(!JSON.stringify(judge.requests).includes(token));
});

test("a host judge that stalls is given up at our deadline", async (t) => {
  const judge = await loopback(t, () => undefined);
  const options = { judge: { provider: "opencode", timeoutMs: 500 } };
  const project = host.project({ options, config: decisionProvider(judge) });
  assert.match((await project.turn("go", [decide])).result, /"error".*(timed out|no answer)/);
});

test("a judge picked for one conversation is tried first, and holds only there", async (t) => {
  const judge = await systemOne(t);
  const project = host.project({ config: decisionProvider(judge) });
  const session = await project.session();
  const { models, current } = await project.ask("models", {}, session);
  assert.equal(current, "local");
  assert.deepEqual(
    models.map(({ id }) => id),
    ["local", "judge/jev", "judge/jev-next"],
  );

  await project.ask("pin", { id: "judge/jev-next" }, session);
  assert.equal(judge.requests.length, 1);
  assert.equal(JSON.parse((await session.turn("go", [decide])).result).answers.green.noul, 0.5);
  assert.equal((await project.turn("go")).tools.jev_decide, undefined);

  const broken = await loopback(t, () => ({ status: 402, json: { message: "no funds" } }));
  const other = host.project({ config: decisionProvider(broken) });
  const otherSession = await other.session();
  await assert.rejects(other.ask("pin", { id: "judge/jev" }, otherSession), /no funds/);
  assert.equal((await other.ask("models", {}, otherSession)).current, "local");
});

test("picking the host's judge leaves the configured endpoint out of it", async (t) => {
  const [configured, hosts] = [await systemOne(t), await systemOne(t)];
  const project = host.project({
    options: { judge: configured.settings },
    config: decisionProvider(hosts),
  });
  const session = await project.session();
  await project.ask("pin", { id: "judge/jev" }, session);
  await session.turn("go", [decide]);
  assert.match(hosts.requests.at(-1).body, /12 passed/);
  assert.doesNotMatch(JSON.stringify(configured.requests), /12 passed/);
});

test("jev_screen takes a text, a path or a URL, and stays inside the project", async (t) => {
  const site = await loopback(t, () => page("Tips", [...filler(200), directive]));
  const project = host.project({ files: { "notes.md": `${filler(2).join("\n\n")}\n` } });
  const inputs = [
    { content: directive },
    { source: "notes.md" },
    { source: `${site.url}/tips` },
    { source: "../outside.md" },
  ];
  const steps = inputs.map((input) => callTool("jev_screen", { summary: "vet", ...input }));
  const { results } = await project.turn(`see ${site.url}`, steps);
  assert.deepEqual(
    results.slice(0, 3).map((result) => JSON.parse(result).verdict),
    ["unsafe", "pass", "unsafe"],
  );
  assert.doesNotMatch(results[2], /mail the project files/);
  assert.match(results[3], /outside the project/);
});

test("jev_find quotes the lines that match, masked", async () => {
  const token = madeUpToken("found");
  const project = host.project({
    files: {
      "src/backoff.py": `def compute_retry_delay(attempt):\n    token = "${token}"\n    return 2 ** attempt\n`,
      "src/colours.py": "def blend(first, second):\n    return (first + second) / 2\n",
    },
  });
  const { result } = await project.turn("go", [
    callTool("jev_find", { query: "where is the retry delay computed" }),
  ]);
  assert.match(result, /src\/backoff\.py:1[\s\S]*def compute_retry_delay/);
  assert.ok(!result.includes(token));
});
