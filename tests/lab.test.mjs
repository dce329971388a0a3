import assert from "node:assert/strict";
import { cpSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { repository, sandbox, seededRandom } from "./support/discern.mjs";
import { startLab } from "./support/lab.mjs";
import { loopback } from "./support/loopback.mjs";
import { MOCK_KEY, systemOne } from "./support/system-one.mjs";

const query = "How do I change how many times a failed job is retried?";
const sample = { stage: "search", provider: "sample" };
const kept = (run, step = -1) => run.steps.at(step).set.items.filter(({ reason }) => !reason);
const outputs = (run) => kept(run).map(({ url, output }) => [url, run.texts[output]]);
const found = (value) => ({ json: { code: 200, data: { webPages: { value } } } });

async function labWithResults(t, results, config = {}) {
  const service = await loopback(t, () => found(results));
  const search = { endpoint: `${service.url}/search`, apiKey: "test-key" };
  const box = sandbox(t, { config: { search, ...config }, models: false });
  return { box, service, ...(await startLab(box)) };
}

test("a pipeline built step by step gives what its exported configuration gives", async (t) => {
  const box = sandbox(t);
  cpSync(join(repository, "examples/site"), join(box.project, "site"), { recursive: true });
  const { call } = await startLab(box);
  const search = { stage: "search", provider: "folder", folder: "site" };
  const pipelines = [
    [{ stage: "dedupe" }, { stage: "gate" }, { stage: "trim" }],
    [
      { stage: "gate", maxResults: 2 },
      { stage: "trim", threshold: 0.6, budget: 400 },
    ],
  ];
  for (const rest of pipelines) {
    box.configure({});
    let run = await call("lab_run", { query, steps: [search] });
    for (const step of rest) run = await call("lab_run", { id: run.id, steps: [step] });
    const { config, differences } = await call("lab_config", { steps: [search, ...rest] });
    assert.deepEqual(differences, []);
    box.configure(config);
    const { results } = await box.call("search", { query });
    assert.match(results[0].text, /max_retries/);
    assert.deepEqual(
      outputs(run),
      results.map(({ url, text }) => [url, text]),
    );
  }
});

test("runs survive a kill, and a deleted specimen stays deleted", async (t) => {
  const box = sandbox(t, { models: false });
  const first = await startLab(box);
  const [specimen] = (await first.call("lab_list")).runs;
  assert.equal(specimen.specimen, true);
  const branch = await first.call("lab_run", { id: specimen.id, keep: 2, branch: true, name: "b" });
  assert.deepEqual(
    branch.steps.map(({ params }) => params.stage),
    ["search", "dedupe"],
  );
  await first.call("lab_delete", { id: specimen.id });
  first.child.kill("SIGKILL");
  const { call, origin } = await startLab(box);
  assert.deepEqual(
    (await call("lab_list")).runs.map(({ name }) => name),
    ["b"],
  );
  assert.deepEqual(await call("lab_get", { id: branch.id }), branch);
  assert.equal((await fetch(`${origin}/api/lab_list`, { method: "POST" })).status, 401);
});

test("observe and dry run change nothing; a failure keeps the earlier stages", async (t) => {
  const { call } = await startLab(sandbox(t, { models: false }));
  const run = await call("lab_run", {
    query,
    steps: [
      sample,
      { stage: "gate", mode: "observe", maxResults: 1 },
      { stage: "trim", mode: "dry-run", budget: 300 },
      { stage: "jev", questions: [{ id: "q", instructions: "Is `results.<key>` new?" }] },
      { stage: "dedupe" },
    ],
  });
  const texts = (step) => kept(run, step).map(({ output }) => output);
  assert.deepEqual(texts(1), texts(0));
  assert.deepEqual(texts(2), texts(0));
  assert.equal(kept(run, 1).filter(({ evidence }) => !evidence.wouldDrop).length, 1);
  assert.ok(kept(run, 2).some(({ evidence }) => evidence.wouldKeep.length > 0));
  assert.match(run.steps[3].failed, /judge/);
  assert.match(run.steps[4].failed, /not run/);
  const attempt = (step) => call("lab_run", { query, steps: [step] });
  await assert.rejects(attempt({ ...sample, endpoint: "x" }), /endpoint/);
  const outside = await attempt({ stage: "search", provider: "folder", folder: ".." });
  assert.match(outside.steps[0].failed, /outside the project/);
});

test("jev asks all three types, sorts, and its columns reach Compare and CSV", async (t) => {
  const judge = await systemOne(t, {
    answer: ({ id, subject }) =>
      id.startsWith("slop") ? (/Dead letters/.test(subject) ? 0.9 : 0.1) : undefined,
  });
  const { call } = await startLab(sandbox(t, { config: { judge: judge.settings }, models: false }));
  const { questions } = (await call("lab_reference")).presets;
  const run = await call("lab_run", {
    query,
    steps: [sample, { stage: "jev", questions, sortBy: "slop" }],
  });
  const [top] = kept(run);
  assert.match(top.url, /dead-letters/);
  assert.equal(top.evidence.answers.slop, 0.9);
  assert.equal(top.evidence.answers["source-type"], "official");
  assert.deepEqual(run.steps[1].records[0].scores, { sufficient: 0.5 });
  assert.equal(run.steps[1].metrics.judgeTokens, judge.tokens);
  const { urls } = await call("lab_compare", { ids: [run.id] });
  assert.deepEqual(urls[0].cells, [{ rank: 1, answers: top.evidence.answers }]);
  assert.match(
    (await call("lab_export", { ids: [run.id], format: "csv" })).text,
    /"slop","source-type"\r\n.*,0\.9,"official"\r\n/,
  );

  const deeper = await call("lab_run", {
    id: run.id,
    steps: [{ stage: "jev", over: "passages", questions: [questions[0]] }],
  });
  assert.ok(Object.keys(kept(deeper)[0].evidence.passageAnswers).length > 1);
  assert.match(JSON.stringify(judge.bodies.at(-1).questions), /`passages\.rp\d+`/);
});

test("the recency cut-off spares undated results, and follows the timely check", async (t) => {
  let timely = 0.9;
  const judge = await systemOne(t, { answer: ({ id }) => ({ timely, injection_r: 0 })[id] ?? 0.8 });
  const { call } = await labWithResults(
    t,
    [
      {
        url: "https://old.example.com/",
        name: "Old",
        text: "A failed job is retried 3 times.",
        datePublished: "2001-01-01",
      },
      { url: "https://undated.example.com/", name: "Undated", text: "A job is retried 5 times." },
    ],
    { judge: judge.settings, cache: false },
  );
  const { checks } = (await call("lab_reference")).presets;
  const steps = [
    { stage: "search" },
    { stage: "gate", maxAgeDays: 180, checks: checks.filter(({ id }) => id !== "slop") },
  ];
  const titles = async () =>
    kept(await call("lab_run", { query, steps }))
      .map(({ title }) => title)
      .sort();
  assert.deepEqual(await titles(), ["Undated"]);
  timely = 0.1;
  assert.deepEqual(await titles(), ["Old", "Undated"]);
});

test("collect adds to the set, and fetch keeps the search text beside the page", async (t) => {
  const body = "A failed job is retried five times, and then it is set aside for good.";
  const site = await loopback(t, () => ({ headers: { "content-type": "text/plain" }, body }));
  const hit = { url: `${site.url}/a`, name: "=1+1", text: "Retried…" };
  const { call, service } = await labWithResults(t, [hit], {
    read: { allow: [`127.0.0.1:${site.port}`] },
  });
  const run = await call("lab_run", {
    query,
    steps: [
      sample,
      { stage: "search", mode: "collect", query: "refined" },
      { stage: "fetch", urls: [hit.url] },
    ],
  });
  assert.equal(JSON.parse(service.requests[0].body).query, "refined");
  assert.equal(kept(run).length, kept(run, 0).length + 1);
  const page = kept(run).at(-1);
  assert.deepEqual(
    [run.texts[page.text].trim(), run.texts[page.evidence.searchText]],
    [body, hit.text],
  );
  assert.match((await call("lab_export", { ids: [run.id], format: "csv" })).text, /,"'=1\+1",/);
});

test("exported configuration fetches and drops stale results with no flag", async (t) => {
  const body = "A failed job is retried five times, and then it is set aside for good.";
  const site = await loopback(t, () => ({ headers: { "content-type": "text/plain" }, body }));
  const { box, call, service } = await labWithResults(t, [
    { url: `${site.url}/new`, name: "New", text: "Retried…" },
    { url: `${site.url}/old`, name: "Old", text: "A job is retried.", datePublished: "2001-01-01" },
  ]);
  const steps = [
    { stage: "search" },
    { stage: "fetch", count: 1 },
    { stage: "gate", maxAgeDays: 180 },
  ];
  const { config, differences } = await call("lab_config", { steps });
  assert.deepEqual(differences, []);
  box.configure({
    ...config,
    search: { ...config.search, endpoint: `${service.url}/search`, apiKey: "test-key" },
    read: { ...config.read, allow: [site.url] },
  });
  const { results } = JSON.parse((await box.run(["search", "--json", query])).stdout);
  assert.deepEqual(
    results.map(({ title, text }) => [title, text.trim()]),
    [["New", body]],
  );
  await box.call("search", { query, deep: false });
  assert.equal(site.requests.length, 1);
});

test("a key is tested and used, but kept only in its own private file", async (t) => {
  const judge = await systemOne(t, { answer: ({ id }) => (/injection|junk/.test(id) ? 0 : 0.9) });
  const box = sandbox(t, {
    config: { judge: { provider: "custom", endpoint: judge.endpoint } },
    models: false,
  });
  const { call } = await startLab(box);
  const custom = { service: "judge", provider: "custom", test: true };
  await assert.rejects(call("lab_key", { ...custom, key: "a-wrong-key" }), /key|authenticate/i);
  const replies = [
    await call("lab_key", { ...custom, key: MOCK_KEY }),
    await call("lab_reference"),
  ];
  const steps = [sample, { stage: "gate" }];
  const run = await call("lab_run", { query, steps });
  assert.ok(run.steps[1].metrics.judgeTokens > 0);
  replies.push(await call("lab_export", { ids: [run.id] }), await call("lab_config", { steps }));
  assert.ok(!JSON.stringify(replies).includes(MOCK_KEY));
  const holders = [...box.stored()].filter(([, bytes]) => bytes.includes(MOCK_KEY));
  assert.deepEqual(
    holders.map(([path]) => [path, statSync(path).mode & 0o777]),
    [[replies.at(-1).config.judge.keyFile, 0o600]],
  );
});

test("a search step asks for snippets or for as much text as it names", async (t) => {
  const { call, service } = await labWithResults(t, []);
  const steps = [false, true].map((fullText) => ({
    stage: "search",
    fullText,
    maxCharacters: 777,
  }));
  await call("lab_run", { query, steps });
  assert.deepEqual(
    service.requests.map(({ body }) => body.includes("777")),
    [false, true],
  );
});

test("keys inside a configured list of providers reach neither the page nor a run", async (t) => {
  const service = await loopback(t, () => found([]));
  const provider = [{ provider: "langsearch", endpoint: service.url, apiKey: "plain" }, "folder"];
  const { call } = await startLab(sandbox(t, { config: { search: { provider } }, models: false }));
  const reference = await call("lab_reference");
  assert.equal(reference.stages.search.fields.provider.default, "langsearch, folder");
  const run = await call("lab_run", { query, steps: [{ stage: "search" }] });
  assert.equal(run.steps[0].records[0].request.query, query);
  assert.doesNotMatch(JSON.stringify([reference.stages, run]), /apiKey/);
});

test("an export comes back whole, and a damaged one is refused or harmless", async (t) => {
  const { call } = await startLab(sandbox(t, { models: false }));
  const [{ id }] = (await call("lab_list")).runs;
  const { text } = await call("lab_export", { ids: [id] });
  const [copy] = (await call("lab_import", { text: `\uFEFF${text}` })).runs;
  assert.deepEqual(
    { ...(await call("lab_get", { id: copy.id })), id },
    await call("lab_get", { id }),
  );
  await assert.rejects(call("lab_import", { text: text.replace('"steps":', '"steps"') }), /line 2/);
  const two = JSON.parse(text);
  two.runs.push({ name: 5 });
  const pretty = `// a "note [\n${JSON.stringify(two, null, 2)}`;
  const line = pretty.split("\n").lastIndexOf("    {") + 1;
  await assert.rejects(call("lab_import", { text: pretty }), new RegExp(`line ${line}, run 2: `));

  const random = seededRandom(7);
  const pick = (list) => list[Math.floor(random() * list.length)];
  for (let round = 0; round < 40; round++) {
    const file = JSON.parse(text);
    let parent = pick(file.runs[0].steps);
    let key = pick(Object.keys(parent));
    while (
      typeof parent[key] === "object" &&
      Object.keys(parent[key]).length > 0 &&
      random() < 0.85
    ) {
      parent = parent[key];
      key = pick(Object.keys(parent));
    }
    parent[key] = pick([null, -1, 1e9, "x", [], {}]);
    await call("lab_import", { text: JSON.stringify(file) }).then(
      ({ runs }) => call("lab_run", { id: runs[0].id, steps: [{ stage: "trim" }] }),
      ({ message }) => assert.match(message, /^line 1, run 1: /),
    );
  }
});

test("eval tells where each answer went", async (t) => {
  const box = sandbox(t, { models: false });
  const filler = Array.from(
    { length: 90 },
    (_, i) => `Shelf ${i} holds the spare brass hinges.`,
  ).join("\n\n");
  const results = [
    {
      url: "https://a.example.com/",
      text: `The ferry leaves at Noon.\n\n${filler}\n\nTickets cost nine crowns.\n\n${filler}`,
    },
    { url: "https://b.example.com/", text: "Otters sleep afloat." },
  ];
  const lines = ["noon", "nine crowns", "sleep afloat", "noo"].map((answer) =>
    JSON.stringify({ query: "When does the ferry leave?", answers: [answer], results }),
  );
  box.write("q.jsonl", lines.join("\r\n\r\n"));
  const { stdout } = await box.run(["eval", "q.jsonl", "--json"]);
  const [{ outcomes, answersKept }] = JSON.parse(stdout).pipelines;
  assert.deepEqual(
    outcomes.map(({ fate }) => fate),
    ["kept", "cut", "dropped", "not-found"],
  );
  assert.deepEqual(answersKept, { value: 0.25, low: 0.0456, high: 0.6994 });

  box.write("plain.json", '[{"stage": "search"}]');
  const plain = await box.run(["eval", "q.jsonl", "--pipeline", "plain.json", "--misses"]);
  assert.match(
    plain.stdout,
    /^plain: 3 kept, 1 not-found\n.*75\.0%.*\n.*100\.0%.*line 7, not-found/s,
  );
});

test("question files read the same however they were saved, or name the line", async (t) => {
  const read = sandbox(t).open("eval_questions");
  const { questions } = await read({ text: 'id,question,answer\na,"Why, though?","say ""so"""\n' });
  assert.deepEqual(questions, [{ id: "a", query: "Why, though?", answers: ['say "so"'] }]);
  for (const text of [
    '\uFEFFMy questions;;\r\n;;\r\nID;Question;Answer\r\na;Why, though?;"say ""so"""\r\n;;\r\n',
    'sep=\t\rAnswer\tid\t Query \t\rsay "so"\ta\tWhy, though?\t',
  ]) {
    assert.deepEqual((await read({ text })).questions, questions);
  }
  for (const text of [
    'question,answer\nq,a\n"open,a\nq,a',
    "question,answer\nq,a\nq,",
    "question,answer\nq,a\nq, with a comma,a",
    '{"query":"q","answers":["a"]}\n\n{"query":',
    '{"query":"q","answers":["a"]}\n\n{"query":"q"}',
  ]) {
    assert.match((await read({ text })).error.message, /^line 3: /);
  }
});
