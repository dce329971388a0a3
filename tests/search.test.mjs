import assert from "node:assert/strict";
import { test } from "node:test";
import { repository, sandbox } from "./support/discern.mjs";
import { loopback } from "./support/loopback.mjs";

const found = (...value) => ({ json: { code: 200, data: { webPages: { value } } } });
const hit = { url: "https://a.example.com/", name: "Retries", text: "Jobs are retried 5 times." };

async function langSearch(t, answer, settings = {}, env = {}) {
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
    { ...hit, datePublished: "2026-08-18T21:40:13.000Z" },
    {
      url: "https://b.example.com/",
      name: null,
      snippet: "A retried job waits.",
      datePublished: "soon",
    },
    { name: "No address" },
  );
  const { server, box } = await langSearch(t, () => reply, {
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
    /\[1\] Retries\nhttps:\/\/a.example.com\/\nPublished: 2026-08-18\n\nJobs are retried 5 times\./,
  );
  assert.match(stdout, /\[2\] https:\/\/b.example.com\/\n\nA retried job waits\.\n$/);
});

test("snippets can be asked for, and a secret in the query never leaves", async (t) => {
  const key = `ghp_${"aB3xK9mQ7".repeat(4)}`;
  const { server, box } = await langSearch(t, () => found(), { text: false });
  assert.match((await box.call("search", { query: `why is ${key} refused` })).text, /No results\./);
  assert.equal(JSON.parse(server.requests[0].body).contents, undefined);
  assert.ok(!server.requests[0].body.includes(key));
});

test("S2: dates win over a period, and an impossible filter is never sent", async (t) => {
  const { server, box } = await langSearch(t, () => found(hit));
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
    const { box } = await langSearch(t, () => reply, reply ? {} : { timeoutMs: 200 });
    const { status, stdout, stderr } = await box.run(["search", "jobs"]);
    assert.deepEqual([status, stdout, stderr.split("\n").length], [2, "", 2]);
    assert.match(stderr, message);
  }
});

test("a passing fault is tried once more", async (t) => {
  const replies = [{ status: 429, headers: { "retry-after": "0" }, json: {} }, found(hit)];
  const { box } = await langSearch(t, () => replies.shift());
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

  const custom = await langSearch(t, () => found(hit), { apiKey: undefined }, env);
  assert.equal((await custom.box.call("search", { query: "jobs" })).error.code, "denied");
  custom.box.write(`${custom.box.home}/my.key`, "\uFEFFmine\r\n");
  await custom.box.run(["search", "--set", "search.keyFile=~/my.key", "jobs"]);
  assert.deepEqual(
    custom.server.requests.map((request) => request.headers.authorization),
    ["Bearer mine"],
  );
});

test("a key is not inherited by another endpoint", async (t) => {
  const { box } = await langSearch(t, () => found(hit));
  const other = await loopback(t, () => found(hit));
  const { stderr } = await box.run(["search", "--set", `search.endpoint=${other.url}`, "jobs"]);
  assert.match(stderr, /needs a key/);
  assert.deepEqual(other.requests, []);
});
