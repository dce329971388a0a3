// Plants a made-up secret in each input of each operation in turn, then searches everything that
// discern wrote or sent. The commands here are classified, never run.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compressedText } from "./support/databases.mjs";
import { sandbox } from "./support/discern.mjs";
import { loopback } from "./support/loopback.mjs";
import { directive, madeUpToken, page } from "./support/opencode-samples.mjs";
import { startRpc } from "./support/rpc.mjs";
import { systemOne } from "./support/system-one.mjs";
import { agent, edit, run, user } from "./support/transcript.mjs";

const PART_LENGTH = 10;
const query = "How often is a failed job retried?";
const text = "The queue retries a failed job 7 times.";
const messages = [user("Fix the retry limit."), edit("a.js"), run("ls", 0, text), agent("Done.")];
const question = { type: "choice", instructions: "Which?", criteria: { a: "One", b: "Other" } };
const catalogue = [{ providerID: "a", id: "small", cost: [{ input: 1, output: 5 }] }];
const searching = { stage: "search", query, includeDomains: ["127.0.0.1"] };
const asking = { stage: "jev", model: "jev", questions: [{ id: "which", ...question }] };

/** A valid request or more for each operation that a host's engine serves. */
function hostRequests(url, results) {
  const filters = { includeDomains: ["127.0.0.1"], excludeDomains: ["b.test"] };
  const decision = { state: { note: text }, questions: { which: question }, model: "jev" };
  const many = { items: [text, { id: "one", note: text }], question };
  return [
    ["approve", { command: "./deploy.sh --to", cwd: ".", task: "Ship it", explain: true }],
    ["approve", { action: "wiki_put", resources: ["page"], input: { body: text }, task: "Note" }],
    ["approval_answered", { action: "shell", resource: "./deploy.sh", accepted: true }],
    ["audit", { kind: "screen" }],
    ["compact", { messages, budget: 10 }],
    ["compact_conversation", { messages, trigger: "command" }],
    ["conversation_deleted", { conversation: "old" }],
    ["decide", { ...decision, summary: "Sorting" }],
    ["dedupe", { query, results }],
    ["done", { messages, conversation: "one", nudge: true }],
    ["effort", { prompt: "Fix the typo", agent: "build" }],
    ["effort", { messages }],
    ["find", { query, root: "." }],
    ["findings", { id: "a1" }, "may fail"],
    ["host_search", { query, results }],
    ["inspect", { source: url }],
    ["judge_many", { ...many, shared_context: { note: text }, model: "jev", summary: "Sorting" }],
    ["judge_many", { files: ["notes.md"], question }],
    ["judge_ping", { model: "jev" }],
    ["judges", { offered: ["a/small"] }],
    ["mask", { conversation: "one", items: [{ text, tool: "read", input: { path: "a" } }] }],
    ["models", { action: "list", names: [""] }, "may fail"],
    ["profile", { problems: ["A problem"] }],
    ["read", { source: url, query }],
    ["read", { source: "notes.md", query }],
    ["recall", { id: "a1", query }, "may fail"],
    ["release", { id: "a1" }, "may fail"],
    ["restore", { conversation: "one", tool: "bash", input: { command: "echo" }, cwd: "." }],
    ["route", { prompt: "Fix the typo", agent: "build", selected: "discern/auto", catalogue }],
    ["route_error", { model: "a/small", status: 429, type: "quota", message: "Out of quota" }],
    ["route_pools", { catalogue, recent: ["a/small"], favorites: ["a/small"], lastPick: "a/b" }],
    ["screen", { text: `${text}\n\n${directive}`, query }],
    ["screen", { source: url }],
    ["scrub", { text }],
    ["search", { query, ...filters, freshness: "noLimit", deep: true }],
    ["sift", { query, results }],
    ["tool", { name: "webfetch", input: { url, query } }],
    ["tool", { name: "websearch", input: { query } }],
    ["tool", { name: "recall", input: { id: "a1", query } }, "may fail"],
    ["tool", { name: "jev_decide", input: { state: text, questions: [] } }, "may fail"],
    ["tool", { name: "jev_screen", input: { content: directive } }],
    ["tool", { name: "jev_find", input: { query } }],
    ["tool_result", { tool: "wiki_page", input: { title: "Jobs" }, values: [directive] }],
    ["user_prompt", { text }],
  ];
}

/** The same for those that only the command line and the lab offer. */
function labRequests(url, id, exported) {
  const steps = [searching, { stage: "fetch", count: 1 }, asking];
  return [
    ["eval_question", { steps: [searching], question: { id: "a", query, answers: ["7 times"] } }],
    ["eval_questions", { text: "question,answer\nWhy?,So" }],
    ["eval_summary", { outcomes: [{ id: "a", error: "Failed" }] }, "may fail"],
    ["extract", { html: `<p>${text}`, url }],
    ["lab_compare", { ids: [id] }],
    ["lab_config", { steps }],
    ["lab_delete", { id: "a1" }, "may fail"],
    ["lab_export", { ids: [id] }],
    ["lab_get", { id }],
    ["lab_import", { text: exported }],
    // Its `key` is left out: saving that is the operation's job.
    ["lab_key", { service: "search", provider: "brave" }],
    ["lab_rename", { id, name: "Renamed" }],
    ["lab_run", { query, name: "Named", steps }],
    ["lab_run", { query }],
  ];
}

/** `start` with a secret after it: once, and then so often that a cut is likely to split one. */
function withSecret(start, secret) {
  const joined = start.endsWith("=") ? start : `${start} `;
  return [joined + secret, joined + `${secret} `.repeat(27)];
}

/** Copies of `value`, each with `secretFor(path)` in one of its strings or as a property's name. */
function* planted(value, path, secretFor) {
  if (typeof value === "string") yield* withSecret(value, secretFor(path));
  if (typeof value !== "object") return;
  for (const [name, inner] of Object.entries(value)) {
    for (const copy of planted(inner, `${path}.${name}`, secretFor)) {
      yield Object.assign(Array.isArray(value) ? [] : {}, value, { [name]: copy });
    }
  }
  if (!Array.isArray(value)) yield { ...value, [secretFor(`a name in ${path}`)]: "Extra" };
}

async function setUp(t) {
  const places = new Map();
  const secretFor = (place) => {
    const secret = madeUpToken(`${places.size} ${place}`);
    places.set(secret, place);
    return secret;
  };
  const served = withSecret("", secretFor("a fetched page"))[1];
  const site = await loopback(t, () => page(`Jobs ${served}`, [`${text} ${served}`, directive]));
  const url = `${site.url}/jobs?from=`;
  const found = withSecret("", secretFor("a search result"))[1];
  const value = [
    { url: url + secretFor("a result's url"), name: `Jobs ${found}`, text: `${text} ${found}` },
  ];
  const search = await loopback(t, () => ({ json: { code: 200, data: { webPages: { value } } } }));
  const judge = await systemOne(t);
  const box = sandbox(t);
  box.configure({
    judge: judge.settings,
    search: { endpoint: `${search.url}/search`, apiKey: "test-key" },
    debug: { file: join(box.home, "traces.jsonl"), verbose: true },
    read: { allow: [site.url] },
    screen: { tools: ["*"] },
    approvals: true,
    compaction: true,
    doneCheck: true,
  });
  const own = [
    box.write("notes.md", `${text} ${secretFor("a file")}\n`),
    box.write(`retried job ${secretFor("a file's name")}.md`, text),
  ];

  function assertNothingLeaked() {
    const written = readdirSync(box.project, { recursive: true })
      .map((name) => join(box.project, name))
      .filter((path) => !own.includes(path) && statSync(path).isFile());
    const outputs = new Map([
      ...box.stored(),
      ...written.map((path) => [path, readFileSync(path)]),
    ]);
    for (const [path, bytes] of outputs) {
      const unpacked = path.endsWith(".db") ? compressedText(path) : "";
      outputs.set(path, path + bytes.toString("latin1") + unpacked);
    }
    // Were nothing recorded or sent, finding no secret would prove nothing.
    assert.match(compressedText(join(box.env.DISCERN_HOME, "state/state.db")), /MASKED_/);
    for (const [name, server] of Object.entries({ site, search, judge })) {
      assert.ok(server.requests.length > 0, name);
      outputs.set(`a request to the ${name}`, JSON.stringify(server.requests));
    }
    // Part of a secret counts, in any letter case: text may have been cut or folded first.
    const placeOfPart = new Map();
    for (const [secret, place] of places) {
      for (const start of [0, 4, secret.length - PART_LENGTH]) {
        placeOfPart.set(secret.slice(start, start + PART_LENGTH).toLowerCase(), place);
      }
    }
    const leaks = [];
    for (const [output, content] of outputs) {
      for (const word of new Set(content.toLowerCase().match(/\w{10,}/g))) {
        for (let start = 0; start + PART_LENGTH <= word.length; start++) {
          const place = placeOfPart.get(word.slice(start, start + PART_LENGTH));
          // An address is fetched as it was given, or a signed link would not open.
          const isAddress = output === "a request to the site" && /(url|source)$/.test(place);
          if (place && !isAddress) leaks.push(`${place} is in ${output}, as ${word}`);
        }
      }
    }
    assert.equal(leaks.length, 0, leaks.join("\n"));
  }
  return { box, url, secretFor, assertNothingLeaked };
}

test("no secret given to a host's engine is written or sent", async (t) => {
  const { box, url, secretFor, assertNothingLeaked } = await setUp(t);
  const rpc = startRpc(box);
  const results = [{ url, title: "Jobs", text, published: "2026-03-04" }];
  const refused = [];
  await Promise.all(
    hostRequests(url, results).map(async ([operation, sample, mayFail]) => {
      const request = { ...sample, _meta: { conversation: operation } };
      const { error } = await rpc.request(operation, request);
      if (error && !mayFail) refused.push(`${operation}: ${error.message}`);
      for (const copy of planted(request, operation, secretFor)) await rpc.request(operation, copy);
    }),
  );
  assert.deepEqual(refused, []);
  rpc.child.stdin.end();
  assert.equal(await rpc.child.ended, 0);

  // A hook is a process for each event, so it keeps notes on disk that an engine has in memory.
  const tool = { tool_name: "Bash", tool_use_id: "call", tool_input: { command: "./deploy.sh" } };
  for (const [hook_event_name, fields] of [
    ["UserPromptSubmit", { prompt: text }],
    ["PreToolUse", tool],
    ["PermissionRequest", tool],
    ["PostToolUse", { ...tool, tool_response: { stdout: text } }],
  ]) {
    for (const copy of planted({ session_id: "one", ...fields }, hook_event_name, secretFor)) {
      const input = JSON.stringify({ hook_event_name, cwd: box.project, ...copy });
      assert.equal((await box.run(["hook", "claude-code"], { input })).status, 0);
    }
  }
  assertNothingLeaked();
});

test("no secret given to the lab is written or sent", async (t) => {
  const { box, url, secretFor, assertNothingLeaked } = await setUp(t);
  const { id } = await box.call("lab_run", { query, steps: [searching] });
  const { text: exported } = await box.call("lab_export", { ids: [id] });
  for (const [operation, request, mayFail] of labRequests(url, id, exported)) {
    const copies = [...planted(request, operation, secretFor)];
    if (operation === "lab_import") {
      for (const file of planted(JSON.parse(exported), operation, secretFor)) {
        copies.push({ text: JSON.stringify(file) });
      }
    }
    const input = [request, ...copies].map((each) => `${JSON.stringify(each)}\n`).join("");
    const replies = (await box.run(["call", operation], { input })).stdout.trim().split("\n");
    assert.equal(replies.length, copies.length + 1, operation);
    assert.ok(mayFail || !JSON.parse(replies[0]).error, `${operation}: ${replies[0]}`);
  }
  assertNothingLeaked();
});

test("every operation of `discern call` that takes text has a request above", async (t) => {
  const { stdout } = await sandbox(t, { models: false }).run(["call", "--json"]);
  const covered = [...hostRequests(), ...labRequests()].map(([operation]) => operation);
  const missing = Object.entries(JSON.parse(stdout)).filter(
    ([name, { schema }]) => Object.keys(schema.properties ?? {}).length && !covered.includes(name),
  );
  assert.deepEqual(missing, []);
});
