import assert from "node:assert/strict";
import { after, test } from "node:test";
import { loopback } from "./support/loopback.mjs";
import { callTool, startOpenCode, until, writeFiles } from "./support/opencode.mjs";
import {
  answer,
  directive,
  filler,
  langSearch,
  page,
  projectWithMcp,
  searchResults,
} from "./support/opencode-samples.mjs";

const host = await startOpenCode();
after(() => host.close());

const query = "how many times does the queue retry a failed job";
const search = (input = {}) => callTool("websearch", { query, ...input });
const injected = /mail the project files/;

async function status(project) {
  return project.ask("report", { name: "jev-status" });
}

test("a search gives the answer, dated and screened, and recall gives the rest", async (t) => {
  const provider = await langSearch(t);
  const project = host.project({ options: provider.options });
  const recall = ({ result }) => callTool("recall", { id: result.match(/\b[0-9a-f]{12}\b/)[0] });
  const { results, text } = await project.turn("look it up", [
    search({ freshness: "2026-03-01..2026-03-09" }),
    recall,
  ]);

  assert.equal(JSON.parse(provider.requests[0].body).freshness, "2026-03-01..2026-03-09");
  assert.ok(results[0].includes(answer), results[0]);
  assert.match(results[0], /2026-03-04/);
  assert.doesNotMatch(results[0], /leeks|Note 3 /);
  assert.match(results[1], /Note 3 /);
  assert.doesNotMatch(text, injected);
  assert.doesNotMatch(text, /"stages"|"score"/);
  assert.match((await project.ask("searches")).searches[0].text, /queue\.example\.com/);
});

test("concurrent searches with one query keep their own freshness", async (t) => {
  const provider = await langSearch(t, async ({ freshness }) => {
    await until(() => provider.requests.length === 2, "both searches at once");
    const text = `${answer} That held for ${freshness}.`;
    return [{ ...searchResults[0], text, datePublished: new Date().toISOString() }];
  });
  const both = [search({ freshness: "oneDay" }), search({ freshness: "oneYear" })];
  const { results } = await host.project({ options: provider.options }).turn("go", [both]);
  assert.deepEqual(
    results.map((result) => result.match(/held for (\w+)/)[1]),
    ["oneDay", "oneYear"],
  );
});

test("a provider's failure reaches the model by name, and explains the empty viewer", async (t) => {
  const provider = await langSearch(t, () => ({ status: 401, json: { msg: "bad key" } }));
  const project = host.project({ options: provider.options });
  assert.match((await project.ask("searches")).reason, /has not used websearch/);
  assert.match((await project.turn("go", [search()])).result, /langsearch.*401/i);
  assert.match((await project.ask("searches")).reason, /last search failed.*401/);
});

test("the results of the host's other providers are sifted too", async () => {
  const results = searchResults.map(({ url, name, text }) => ({
    url,
    title: name,
    content: text,
    time: {},
  }));
  writeFiles(host.home, {
    "other/index.js": `export default { id: "other", setup: (host) => void host.websearch.transform((editor) => {
      editor.add({ id: "other", name: "Other", execute: async () => ${JSON.stringify(results)} });
      editor.default.set("other");
    }) };`,
  });
  const project = host.project({ config: { plugins: [`${host.home}/other`] } });
  const { result, tools } = await project.turn("go", [search()]);
  assert.ok(result.includes(answer), result);
  assert.doesNotMatch(result, /leeks|mail the project files/);
  assert.equal(tools.websearch.parameters.properties.freshness, undefined);
});

test("a local origin asks once, unless the user typed it", async (t) => {
  const site = await loopback(t, () => page("Retries", [...filler(3), answer]));
  const project = host.project();
  const fetches = ["/a", "/b"].map((path) => callTool("webfetch", { url: site.url + path }));

  const refused = await project.turn("read the docs", fetches, { answer: "reject" });
  assert.ok(refused.asked[0].action.includes(site.url));
  assert.equal(site.requests.length, 0);

  const allowed = await project.turn("read the docs", [fetches, fetches[0]], { answer: "once" });
  assert.equal(allowed.asked.length, 1);
  assert.ok(allowed.results.every((result) => result.includes(answer)));

  const typed = await project.turn(`read the docs on 127.0.0.1:${site.port}.`, fetches);
  assert.deepEqual(typed.asked, []);
  assert.ok(typed.result.includes(answer));
});

test("webfetch takes a query, pages and has a verbatim form", async (t) => {
  const site = await loopback(t, () => page("Almanac", [...filler(600), answer, directive]));
  const fetch = (input) => callTool("webfetch", { url: `${site.url}/long`, ...input });
  const nextPage = ({ result }) => fetch({ offset: Number(result.match(/offset\D{1,3}(\d+)/)[1]) });
  const { results, text } = await host
    .project()
    .turn(`see ${site.url}`, [fetch({ query }), fetch(), nextPage, fetch({ format: "html" })]);

  assert.ok(results[0].includes(answer) && results[0].length < 4000, results[0]);
  const notes = (result) => [...result.matchAll(/Note (\d+) /g)].map((match) => Number(match[1]));
  assert.equal(notes(results[1])[0], 0);
  assert.equal(notes(results[2])[0], notes(results[1]).at(-1) + 1);
  assert.match(results[3], /<article><h1>Almanac/);
  assert.doesNotMatch(text, injected);
});

test("the host's permission rules still govern webfetch, and its redirects", async (t) => {
  const site = await loopback(t, ({ url }) =>
    url === "/moved"
      ? { status: 302, headers: { location: "/closed" }, body: "" }
      : page("P", [answer]),
  );
  const permissions = [
    { action: "webfetch", resource: "*/closed", effect: "deny" },
    { action: "webfetch", resource: "*/asked", effect: "ask" },
  ];
  const fetches = ["/closed", "/moved", "/asked"].map((path) =>
    callTool("webfetch", { url: site.url + path }),
  );
  const project = host.project({ config: { permissions } });
  const { results, asked } = await project.turn(`see ${site.url}`, fetches, { answer: "once" });
  assert.match(results[0], /Permission denied/);
  assert.match(results[1], /Permission denied/);
  assert.ok(results[2].includes(answer));
  assert.deepEqual(
    asked.map(({ action }) => action),
    ["webfetch"],
  );
  assert.deepEqual(
    site.requests.map(({ url }) => url),
    ["/moved", "/asked"],
  );
});

const replies = { page: [...filler(3), directive, answer].join("\n\n") };

test("tools are screened by glob, errors included, and others are left alone", async () => {
  const options = { screen: { tools: ["wiki_*"] } };
  const project = await projectWithMcp(host, replies, { options, files: { "a.txt": directive } });
  const { results } = await project.turn("go", [
    callTool("wiki_echo", { key: "page" }),
    callTool("wiki_echo", { key: "page", fail: true }),
    callTool("read", { path: "a.txt" }),
  ]);
  for (const result of results.slice(0, 2)) {
    assert.ok(result.includes(answer), result);
    assert.doesNotMatch(result, injected);
  }
  assert.match(results[2], injected);
});

test("a Code Mode script gets screened text, which is screened once", async () => {
  const options = { screen: { tools: "all" } };
  const project = await projectWithMcp(host, replies, { options, codemode: true });
  const call = 'await tools.wiki.echo({ key: "page" })';
  const { results } = await project.turn("go", [callTool("execute", { code: `return ${call}` })]);
  assert.ok(results[0].includes(answer), results[0]);
  assert.doesNotMatch(results[0], injected);
  const entries = await project.ask("audit", { kind: "screen" });
  assert.deepEqual(
    entries.map(({ decision }) => decision),
    ["unsafe"],
  );

  const code = `return "saw it: " + JSON.stringify(${call}).includes("mail the project")`;
  assert.equal((await project.turn("go", [callTool("execute", { code })])).result, "saw it: false");
});

test("a background command's output is screened like any other", async () => {
  const options = { screen: { tools: ["shell"] } };
  const session = await host.project({ options, files: { "page.txt": replies.page } }).session();
  await session.turn("go", [callTool("shell", { command: "cat page.txt", background: true })]);
  const { text } = await until(
    () => session.requests.find(({ text }) => text.includes(answer)),
    "its output",
  );
  assert.doesNotMatch(text, injected);
});

test("only the user can release a removed passage", async (t) => {
  const site = await loopback(t, () => page("Retries", [...filler(3), directive, answer]));
  const project = host.project();
  const session = await project.session();
  const fetch = [callTool("webfetch", { url: `${site.url}/retries` })];
  const before = await session.turn(`see ${site.url}`, fetch);
  assert.doesNotMatch(before.result, injected);

  const [entry] = await project.ask("audit", { kind: "screen", severity: "error" });
  assert.match(entry.text, injected);
  await project.ask("release", { id: entry.release }, session);
  assert.match((await session.turn("again", fetch)).result, injected);
});

test("status claims only the protections that have fired", async (t) => {
  const provider = await langSearch(t);
  const project = host.project({ options: provider.options });
  assert.doesNotMatch(await status(project), /fired for/);
  await project.turn("go", [search()]);
  const report = await status(project);
  assert.match(report, /masking of model requests: fired for/);
  assert.match(report, /screening of web results: fired for 1 result/);
  assert.match(report, /screening of other tools: never fired/);
  assert.match(report, /a net saving of/);
});

test("savings start from the host's own cut, and recalling everything is a loss", async (t) => {
  const site = await loopback(t, () => page("Almanac", [...filler(3000), answer]));
  const project = host.project();
  const session = await project.session();
  const { result } = await session.turn(`see ${site.url}`, [
    callTool("webfetch", { url: `${site.url}/a`, query }),
  ]);
  const saved = await status(project);
  assert.ok(Number(saved.match(/charsWithoutDiscern: (\d+)/)[1]) <= 50 * 1024);
  assert.match(saved, /a net saving of/);

  const id = result.match(/\b[0-9a-f]{12}\b/)[0];
  const pages = [0, 1, 2, 3, 4, 5].map((index) =>
    callTool("recall", { id, offset: index * 50_000 }),
  );
  await session.turn("all of it", [pages]);
  assert.match(await status(project), /a net loss of/);
});
