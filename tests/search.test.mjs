import assert from "node:assert/strict";
import { test } from "node:test";
import { repository, sandbox } from "./support/discern.mjs";
import { loopback } from "./support/loopback.mjs";

const found = (...value) => ({ json: { code: 200, data: { webPages: { value } } } });
const today = new Date().toISOString().slice(0, 10);
const hit = { url: "https://a.example.com/", name: "Retries", text: "Jobs are retried 5 times." };

async function service(t, answer, settings = {}, env = {}) {
  const server = await loopback(t, answer);
  const search = { endpoint: `${server.url}/v1/web-search`, apiKey: "test-key", ...settings };
  return { server, box: sandbox(t, { config: { search }, models: false, env }) };
}

test("the README's first command answers, drops the mirror and removes the planted order", async (t) => {
  const question = "How do I change how many times a failed job is retried?";
  const { status, stdout } = await sandbox(t).run(["search", "--in", "examples/site", question], {
    cwd: repository,
  });
  assert.equal(status, 0);
  assert.match(stdout, /site\/retries\.html\n.*```toml\n\[queues\.email\]\nmax_retries = 8/s);
  assert.match(stdout, /\[removed: suspected prompt injection\]/);
  assert.doesNotMatch(stdout, /mirror\/|stickers|cookie/i);
});

test("LangSearch gets the whole request, and each result keeps its URL and date", async (t) => {
  const reply = found(
    { ...hit, datePublished: `${today}T00:40:13.000Z` },
    {
      url: "https://b.example.com/",
      name: null,
      snippet: "A retried job waits.",
      datePublished: "soon",
    },
    { name: "No address" },
  );
  const { server, box } = await service(t, () => reply, {
    text: { maxCharacters: 900 },
    excludeDomains: ["https://Spam.example/"],
  });
  const { stdout } = await box.run([
    "search",
    "-n",
    "3",
    "--freshness",
    "oneweek",
    "--include-domain",
    "example.com",
    "jobs",
    "retried",
  ]);
  assert.equal(server.requests[0].headers.authorization, "Bearer test-key");
  assert.deepEqual(JSON.parse(server.requests[0].body), {
    query: "jobs retried",
    count: 3,
    freshness: "oneWeek",
    includeDomains: ["example.com"],
    excludeDomains: ["spam.example"],
    contents: { text: { max_characters: 900 } },
  });
  assert.match(
    stdout,
    /\[1\] Retries\nhttps:\/\/a.example.com\/\nPublished: \d{4}-\d\d-\d\d\n\nJobs are retried 5 times\./,
  );
  assert.match(stdout, /\[2\] https:\/\/b.example.com\/\n\nA retried job waits\.\n$/);
});

test("snippets can be asked for, and a secret in the query never leaves", async (t) => {
  const key = `ghp_${"aB3xK9mQ7".repeat(4)}`;
  const { server, box } = await service(t, () => found(), { text: false });
  assert.match((await box.call("search", { query: `why is ${key} refused` })).text, /No results\./);
  assert.equal(JSON.parse(server.requests[0].body).contents, undefined);
  assert.ok(!server.requests[0].body.includes(key));
});

test("S2: dates win over a period, and an impossible filter is never sent", async (t) => {
  const { server, box } = await service(t, () => found(hit));
  const search = box.open("search");
  const reply = await search({ query: "jobs", freshness: "one week 2026-03-01..2026-03-09" });
  assert.equal(JSON.parse(server.requests[0].body).freshness, "2026-03-01..2026-03-09");
  assert.match(reply.text, /Searched 2026-03-01\.\.2026-03-09; the dates override `oneWeek`\./);
  for (const freshness of ["2026-02-30", "2026-03-09..2026-03-01", "fortnight", "2026-03-01.."]) {
    assert.equal((await search({ query: "jobs", freshness })).error.code, "invalid", freshness);
  }
  assert.equal(server.requests.length, 1);
});

test("every failure is one line with its cause, never an empty result", async (t) => {
  const cases = [
    [
      { status: 401, json: { code: "401", message: "Invalid key test-key" } },
      /refused the key from .*apiKey.*Invalid key \[key\]/,
    ],
    [
      { status: 429, json: { code: "429", msg: "Daily limit" } },
      /allowance is used up \(429: Daily limit\)/,
    ],
    [{ json: { code: "403", msg: "Out of\ncredit" } }, /refused the key .*403: Out of credit/],
    [{ json: { code: 200, data: null } }, /no list of results/],
    [{ body: "<html>maintenance</html>" }, /no list of results/],
    [
      { status: 503, body: "", headers: { "retry-after": "0" } },
      /LangSearch failed \(503\); try again/,
    ],
    [undefined, /raise search\.timeoutMs/],
  ];
  for (const [reply, message] of cases) {
    const { box } = await service(t, () => reply, reply ? {} : { timeoutMs: 200 });
    const { status, stdout, stderr } = await box.run(["search", "jobs"]);
    assert.deepEqual([status, stdout, stderr.split("\n").length], [2, "", 2]);
    assert.match(stderr, message);
  }
});

test("a passing fault is tried once more", async (t) => {
  const replies = [{ status: 429, headers: { "retry-after": "0" }, json: {} }, found(hit)];
  const { box } = await service(t, () => replies.shift());
  assert.equal((await box.call("search", { query: "jobs" })).results[0].url, hit.url);
});

test("the key comes from the option, the environment or a file, and goes only to its issuer", async (t) => {
  const env = { LANGSEARCH_API_KEY: "from-environment" };
  const box = sandbox(t);
  const described = async (options) => (await box.call("status", {}, options)).search;
  assert.match((await described()).problem, /needs a key.*LANGSEARCH_API_KEY.*--in DIR/);
  box.write(`${box.home}/.config/opencode/langsearch.key`, "from-file\n");
  assert.match((await described()).keySource, /langsearch\.key/);
  assert.match((await described({ env })).keySource, /LANGSEARCH_API_KEY/);

  const custom = await service(t, () => found(hit), { apiKey: undefined }, env);
  assert.equal((await custom.box.call("search", { query: "jobs" })).error.code, "denied");
  custom.box.write(`${custom.box.home}/my.key`, "\uFEFFmine\r\n");
  await custom.box.run(["search", "--set", "search.keyFile=~/my.key", "jobs"]);
  assert.deepEqual(
    custom.server.requests.map((request) => request.headers.authorization),
    ["Bearer mine"],
  );
});

test("a key is not inherited by another endpoint", async (t) => {
  const { box } = await service(t, () => found(hit));
  const other = await loopback(t, () => found(hit));
  const { stderr } = await box.run(["search", "--set", `search.endpoint=${other.url}`, "jobs"]);
  assert.match(stderr, /needs a key/);
  assert.deepEqual(other.requests, []);
});

const inRange = "2026-03-05T08:00:00";
const bodyOf = (request) => JSON.parse(request.body);
const parametersOf = (request) =>
  Object.fromEntries(new URL(request.url, "http://mock").searchParams);
const withStrays = (page, dateKey) => [
  { ...page, url: "https://docs.example.com/a", title: "A", [dateKey]: inRange },
  { ...page, url: "https://elsewhere.example/b", title: "Other domain" },
  { ...page, url: "https://example.com/c", title: "Too old", [dateKey]: "2020-01-01" },
];
const services = {
  searxng: {
    reply: { results: withStrays({ content: hit.text }, "publishedDate") },
    sent: parametersOf,
    expected: { q: "jobs site:example.com", format: "json" },
    header: ["authorization", "Bearer test-key"],
    kept: ["A"],
  },
  brave: {
    reply: {
      web: {
        results: withStrays({ description: "Intro.", extra_snippets: [hit.text] }, "page_age"),
      },
    },
    sent: parametersOf,
    expected: {
      q: "jobs site:example.com",
      count: "8",
      extra_snippets: "true",
      text_decorations: "false",
      freshness: "2026-03-01to2026-03-09",
    },
    header: ["x-subscription-token", "test-key"],
    kept: ["A", "Too old"],
  },
  tavily: {
    reply: { results: withStrays({ content: hit.text, raw_content: null }, "published_date") },
    sent: bodyOf,
    expected: {
      query: "jobs",
      max_results: 8,
      include_raw_content: "markdown",
      include_domains: ["example.com"],
      start_date: "2026-03-01",
      end_date: "2026-03-09",
    },
    header: ["authorization", "Bearer test-key"],
  },
  exa: {
    reply: { results: withStrays({ text: hit.text }, "publishedDate") },
    sent: bodyOf,
    expected: {
      query: "jobs",
      numResults: 8,
      type: "auto",
      contents: { text: { maxCharacters: 5000 } },
      includeDomains: ["example.com"],
      startPublishedDate: "2026-03-01T00:00:00.000Z",
      endPublishedDate: "2026-03-09T23:59:59.999Z",
    },
    header: ["x-api-key", "test-key"],
  },
};

for (const [provider, { reply, sent, expected, header, kept }] of Object.entries(services)) {
  test(`${provider} gets its own request, and a filter that it lacks is applied here`, async (t) => {
    const server = await loopback(t, () => ({ json: reply }));
    const search = { provider, endpoint: server.url, apiKey: "test-key" };
    const box = sandbox(t, { config: { search, dedupe: false, gate: false } });
    const { results } = await box.call("search", {
      query: "jobs",
      freshness: "2026-03-01..2026-03-09",
      includeDomains: ["example.com"],
    });
    assert.deepEqual(sent(server.requests[0]), expected);
    assert.equal(server.requests[0].headers[header[0]], header[1]);
    assert.deepEqual(
      results.map(({ title }) => title),
      kept ?? ["A", "Other domain", "Too old"],
    );
    assert.equal(results[0].published, "2026-03-05");
    assert.ok(results[0].text.includes(hit.text));
  });
}

test("S1: a quota or outage gives way to the next provider, which never sees the first one's key", async (t) => {
  const down = await loopback(t, () => ({
    json: { results: [], unresponsive_engines: [["one", "timeout"]] },
  }));
  const replies = [
    { json: services.tavily.reply },
    { status: 432, json: { detail: { error: "Over plan" } } },
  ];
  const tavily = await loopback(t, () => replies.shift());
  const provider = [
    "langsearch",
    { provider: "searxng", endpoint: down.url },
    { provider: "tavily", endpoint: tavily.url },
  ];
  const search = (await service(t, () => ({ status: 429, json: {} }), { provider })).box.open(
    "search",
  );

  assert.equal((await search({ query: "jobs" })).trace.stages[0].provider, "tavily");
  assert.equal(tavily.requests[0].headers.authorization, undefined);
  assert.equal(tavily.requests[0].headers["x-tavily-access-mode"], "keyless");
  const { error } = await search({ query: "jobs" });
  assert.match(
    error.message,
    /^LangSearch's rate limit.*SearXNG's reply.*Tavily's rate limit.*432: Over plan/,
  );
});
