import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { connect } from "./hosts/clients.mjs";
import { directive, key } from "./hosts/samples.mjs";
import { sandbox, seededRandom } from "./support/discern.mjs";
import { loopback } from "./support/loopback.mjs";
import { systemOne } from "./support/system-one.mjs";

const answer = "A failed job is retried five times before it is parked.";
const filler = Array.from({ length: 60 }, (_, n) => `Dock ${n} ships parcels on day ${n + 3}.`);
const page = `<h1>Jobs</h1><p>${[answer, directive, ...filler].join("</p><p>")}</p>`;

async function services(t) {
  const stalled = {};
  stalled.arrived = new Promise((resolve) => {
    stalled.arrive = resolve;
  });
  const web = await loopback(t, (request, response) => {
    if (request.url === "/stall") return void stalled.arrive(response);
    if (request.url === "/jobs") return { headers: { "content-type": "text/html" }, body: page };
    const text = [answer, directive, ...filler].join("\n\n");
    const value = [{ url: "https://docs.example.com/jobs", name: "Jobs", text }];
    return { json: { code: 200, data: { webPages: { value } } } };
  });
  const search = { endpoint: `${web.url}/search`, apiKey: "test-key" };
  return { web, stalled, config: { search, read: { allow: [web.url] } } };
}

for (const era of ["legacy", "modern"]) {
  test(`${era} client: searches, reads, recalls, finds and screens`, async (t) => {
    const { web, config } = await services(t);
    const box = sandbox(t, { config });
    box.write("src/retry.py", `def retry_failed_job(job, token="${key}"):\n    pass\n`);
    const outside = box.write(`${box.root}/retry_failed_job.txt`, "retry_failed_job, privately");
    const { names, call } = await connect(t, box, era);
    assert.deepEqual(await names(), ["web_search", "web_read", "recall", "jev_find", "jev_screen"]);

    const query = "How many times is a failed job retried?";
    const searched = await call("web_search", { query });
    const read = await call("web_read", { url: `${web.url}/jobs` });
    const id = searched.text.match(/\bid:? `?([\w-]+)/)[1];
    const recalled = await call("recall", { id });
    for (const { text, isError } of [searched, read, recalled]) {
      assert.ok(!isError && text.includes(answer) && !text.includes("drop@"), text);
    }
    assert.ok(!searched.text.includes(filler[40]) && recalled.text.includes(filler[40]));

    const found = await call("jev_find", { query: "retry_failed_job" });
    assert.match(found.text, /src\/retry\.py.*MASKED_.*do not copy/s);
    assert.ok(!found.text.includes(key) && !found.text.includes("privately"));
    assert.match((await call("jev_screen", { content: directive })).text, /"verdict": "unsafe"/);

    for (const [tool, input] of [
      ["web_read", { url: outside }],
      ["web_read", { url: "src/retry.py" }],
      ["web_read", { url: `file://${outside}` }],
      ["jev_find", { query: "retry", root: box.root }],
      ["jev_screen", { source: outside }],
      ["web_search", { query: 7 }],
    ]) {
      assert.equal((await call(tool, input)).isError, true, JSON.stringify(input));
    }
    await assert.rejects(call("restore", {}), { code: -32602 });
  });

  test(`${era} client: judges with progress, and cancels`, async (t) => {
    const { web, stalled, config } = await services(t);
    const judge = await systemOne(t, { answer: () => 0.9 });
    const box = sandbox(t, { config: { read: config.read, judge: judge.settings } });
    const { names, call } = await connect(t, box, era);
    assert.deepEqual((await names()).slice(-2), ["jev_decide", "jev_judge_many"]);
    const question = { type: "noul", instructions: "Is it a fruit?" };
    const questions = [{ id: "fruit", ...question }];
    assert.match((await call("jev_decide", { state: { a: "pear" }, questions })).text, /0\.9/);
    const many = await call("jev_judge_many", { items: ["pear", "plum", "fig"], question });
    assert.equal(many.isError, false, many.text);

    const abort = new AbortController();
    let onprogress;
    const progressed = new Promise((resolve) => {
      onprogress = resolve;
    });
    const reading = call(
      "web_read",
      { url: `${web.url}/stall` },
      { signal: abort.signal, onprogress },
    );
    const hungUp = once(await stalled.arrived, "close");
    assert.equal((await progressed).message, "web_read");
    assert.ok((await names()).includes("recall"), "is served while a call runs");
    abort.abort();
    await assert.rejects(reading);
    await hungUp;
  });
}

test("a client that speaks both eras gets the modern one; a home folder is no project", async (t) => {
  const box = sandbox(t);
  const { client, names } = await connect(t, { ...box, project: box.home }, "auto");
  assert.equal(client.getNegotiatedProtocolVersion(), "2026-07-28");
  assert.deepEqual(await names(), ["web_read", "recall", "jev_screen"]);
});

const request = (id, method, params) => ({ jsonrpc: "2.0", id, method, params });
const initialize = (protocolVersion) => request(0, "initialize", { protocolVersion });

async function exchange(box, ...messages) {
  const lines = messages.map((each) => (typeof each === "string" ? each : JSON.stringify(each)));
  const { status, stdout } = await box.run(["mcp"], { input: `${lines.join("\r\n")}\r\n` });
  assert.equal(status, 0);
  return stdout.trim().split("\n").map(JSON.parse);
}

test("a malformed message gets the protocol's own error, and the next is served", async (t) => {
  const version = "io.modelcontextprotocol/protocolVersion";
  const cases = [
    ["{not json", null, -32700],
    ["[".repeat(5000), null, -32700],
    ["7", null, -32600],
    [[request(1, "ping")], null, -32600],
    [{ id: 2, method: "ping" }, 2, -32600],
    [request(null, "ping"), null, -32600],
    [request("a", "resources/list"), "a", -32601],
    [request(3, "tools/list"), 3, -32602],
    [request(4, "tools/list", { _meta: { [version]: "2026-07-28" } }), 4, -32602],
    [request(5, "server/discover", { _meta: { [version]: "2099-01-01" } }), 5, -32022],
    [request(6, "initialize", {}), 6, -32602],
    [request(7, "ping", [1]), 7, -32602],
  ];
  const notification = {
    jsonrpc: "2.0",
    method: "notifications/cancelled",
    params: { requestId: 9 },
  };
  const sent = [...cases.map(([message]) => message), "", notification, initialize("1999-01-01")];
  const replies = await exchange(sandbox(t), ...sent);
  assert.equal(replies.pop().result.protocolVersion, "2025-11-25");
  assert.deepEqual(
    replies.map(({ id, error }) => [id, error.code]),
    cases.map(([, ...expected]) => expected),
  );
  assert.deepEqual(replies[9].error.data, { supported: ["2026-07-28"], requested: "2099-01-01" });
});

test("a batch gets one reply in the version that has batches", async (t) => {
  const recall = request(2, "tools/call", { name: "recall", arguments: { id: "none" } });
  const [, batch] = await exchange(sandbox(t), initialize("2025-03-26"), [
    request(1, "ping"),
    recall,
  ]);
  assert.deepEqual(
    batch.map(({ id }) => id),
    [1, 2],
  );
  assert.equal(batch[1].result.isError, true);
});

test("progress rises and ends before the result; a cancelled call gets no reply", async (t) => {
  const { web, config } = await services(t);
  const judge = await systemOne(t);
  const input = { items: ["a", "b", "c"], question: { type: "noul", instructions: "A vowel?" } };
  const [, ...replies] = await exchange(
    sandbox(t, { config: { ...config, judge: judge.settings } }),
    initialize("2025-06-18"),
    request(1, "tools/call", { name: "web_read", arguments: { url: `${web.url}/stall` } }),
    { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } },
    request(2, "tools/call", {
      name: "jev_judge_many",
      arguments: input,
      _meta: { progressToken: 0 },
    }),
  );
  assert.equal(replies.pop().id, 2);
  const steps = replies.map(({ params }) => params.progress);
  assert.deepEqual(steps, [...new Set(steps)].sort());
  assert.deepEqual([steps[0], steps.at(-1)], [0, 3]);
});

test("every request with an id is answered once, whatever its members hold", async (t) => {
  const random = seededRandom(12);
  const pick = (...values) => values[Math.floor(random() * values.length)];
  const junk = () => pick(undefined, null, 1.5, "recall", [], {}, { id: [] }, true);
  const requests = Array.from({ length: 200 }, (_, n) =>
    request(n + 1, pick("tools/call", "tools/list", "server/discover", "ping", junk()), {
      name: pick("recall", junk()),
      arguments: junk(),
      _meta: junk(),
    }),
  );
  const replies = await exchange(sandbox(t), initialize("2025-11-25"), ...requests);
  const ids = replies.map(({ id }) => id).sort((a, b) => a - b);
  assert.deepEqual(ids, [0, ...requests.map(({ id }) => id)]);
});
