import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import zlib from "node:zlib";
import { AuthenticationError, choice, noul, score, TypeSafeClient } from "@typesafe-ai/sdk";
import { sandbox } from "./support/discern.mjs";
import { systemOne } from "./support/system-one.mjs";

const TOKEN = "a-token-for-tests";
const question = { state: "text", questions: { ok: { type: "noul", instructions: "Is it?" } } };

async function serve(t, { config, env = { DISCERN_TOKEN: TOKEN }, args = [] } = {}) {
  const box = sandbox(t, { config, env });
  const child = box.spawn(["serve", "--port", "0", "--json", ...args]);
  const [line] = await once(createInterface({ input: child.stdout }), "line");
  const { url, tokenSource } = JSON.parse(line);
  const send = async (path, { method = "POST", headers, body, signal } = {}) => {
    const all = { authorization: `Bearer ${TOKEN}`, ...headers };
    const outgoing = httpRequest(url + path, { method, headers: all, signal, agent: false });
    const [response] = await once(outgoing.end(body), "response");
    const text = Buffer.concat(await response.toArray()).toString();
    return { status: response.statusCode, json: JSON.parse(text) };
  };
  return { box, child, url, port: Number(new URL(url).port), tokenSource, send };
}

/** A zstd frame of stored blocks, or with `repeats`, of blocks that each expand one byte to 128 KiB. */
function zstdFrame(bytes, repeats = 0) {
  const block = (size, type, last, content) => {
    const header = Buffer.alloc(3);
    header.writeUIntLE((size << 3) | (type << 1) | last, 0, 3);
    return Buffer.concat([header, content]);
  };
  const runs = Array.from({ length: repeats }, () => block(1 << 17, 1, 0, Buffer.from(" ")));
  const start = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x38]);
  return Buffer.concat([start, ...runs, block(bytes.length, 0, 1, Buffer.from(bytes))]);
}

// Node.js before 22.15 has no zstd, and the SDK would then send every body plain.
process.getBuiltinModule ??= () => zlib;
zlib.zstdCompress ??= (bytes, done) => done(null, zstdFrame(bytes));

async function until(condition) {
  while (!(await condition())) await sleep(10);
}

describe("serve", { concurrency: 3, timeout: 60000 }, () => {
  test("the official SDK asks questions and lists models", async (t) => {
    const answer = ({ id }) => ({ urgent: 0.8, category: "billing", anger: 1 })[id];
    const mock = await systemOne(t, { answer });
    const { url } = await serve(t, { config: { judge: { ...mock.settings, model: "nimble" } } });
    const encodings = [];
    const observed = (address, init) => {
      encodings.push(new Headers(init.headers).get("content-encoding"));
      return fetch(address, init);
    };
    const client = new TypeSafeClient({ baseURL: url, apiKey: TOKEN, fetch: observed });
    for (const repeats of [1, 200]) {
      const document = "I was charged twice. ".repeat(repeats);
      const { answers, model, usage } = await client.systemOne({
        state: { document },
        questions: {
          urgent: noul("Is it urgent?"),
          category: choice("What is it about?", { technical: null, billing: null }),
          anger: score("How angry is it?", ["calm", "cross"]),
        },
      });
      const got = [answers.urgent.noul, answers.category.choice, answers.anger.score, model];
      assert.deepEqual(got, [0.8, "billing", 0.9, "jev-1.14.0"]);
      assert.ok(usage.input_tokens > 0);
      assert.ok(
        mock.bodies.some((body) => body.model === "nimble" && body.state.document === document),
      );
    }
    assert.deepEqual(encodings, [null, "zstd"]);
    assert.equal((await client.models.list())[0].name, "nimble");
    const stranger = new TypeSafeClient({ baseURL: url, apiKey: "wrong" });
    await assert.rejects(stranger.models.list(), AuthenticationError);
  });

  test("offers the table of operations, confined to the project", async (t) => {
    const mock = await systemOne(t);
    const { box, send } = await serve(t, { config: { judge: mock.settings } });
    const { json: listed } = await send("/api", { method: "GET" });
    assert.ok(listed.decide.schema && !listed.restore);
    assert.ok((await send("/api/checks")).json.checks.length > 0);
    const files = [box.write(`${box.root}/outside.txt`, "Not of the project.")];
    const body = JSON.stringify({ files, question: question.questions.ok });
    for (const [path, options, status] of [
      ["/api/judge_many", { body }, 403],
      ["/api/restore", {}, 404],
      ["/elsewhere", {}, 404],
      ["/api/checks", { method: "GET" }, 405],
      ["/api/decide", { body: "{" }, 400],
      ["/api/decide", { body: '{"state":7}' }, 400],
    ]) {
      const reply = await send(path, options);
      assert.equal(reply.status, status, path);
      assert.ok(reply.json.error.message);
    }
  });

  test("needs its token, and refuses foreign Host and Origin headers", async (t) => {
    const { url, port, send } = await serve(t, { args: ["--allow-host", "Box.test"] });
    assert.match(url, /^http:\/\/127\.0\.0\.1:/);
    for (const [headers, status] of [
      [{ authorization: "" }, 401],
      [{ authorization: "Bearer " }, 401],
      [{ authorization: `Bearer ${TOKEN}x` }, 401],
      [{ host: `other.test:${port}` }, 403],
      [{ origin: "http://other.test" }, 403],
      [{ origin: "http://127.0.0.1:1" }, 403],
      [{ origin: "null" }, 403],
      [{ origin: url }, 200],
      [{ host: `localhost:${port}` }, 200],
      [{ host: `box.test:${port}` }, 200],
    ]) {
      assert.equal(
        (await send("/api/checks", { headers })).status,
        status,
        JSON.stringify(headers),
      );
    }
  });

  test("makes a private token when none is given", async (t) => {
    const { tokenSource, send } = await serve(t, { env: {} });
    assert.equal(statSync(tokenSource).mode & 0o077, 0);
    const headers = { authorization: `Bearer ${readFileSync(tokenSource, "utf8").trim()}` };
    assert.equal((await send("/api/checks", { headers })).status, 200);
    assert.equal((await send("/api/checks")).status, 401);
  });

  test("limits bodies and headers", async (t) => {
    const { send } = await serve(t);
    const zstd = { "content-encoding": "zstd" };
    const chunked = { "transfer-encoding": "chunked" };
    for (const [options, status] of [
      [{ headers: chunked, body: "{}" }, 200],
      [{ headers: zstd, body: zstdFrame("{}", 3) }, 200],
      [{ headers: { "content-length": 40 << 20 } }, 413],
      [{ headers: chunked, body: Buffer.alloc(33 << 20, " ") }, 413],
      [{ headers: zstd, body: zstdFrame("{}", 300) }, 413],
      [{ headers: zstd, body: zstdFrame("{}").subarray(0, -1) }, 400],
      [{ headers: { "content-encoding": "br" }, body: "{}" }, 415],
      [{ headers: { "x-long": "x".repeat(20000) } }, 431],
    ]) {
      assert.equal((await send("/api/checks", options)).status, status);
    }
  });

  test("limits connections, and serves again when they close", async (t) => {
    const { port, send } = await serve(t);
    const sockets = Array.from({ length: 64 }, () => connect(port, "127.0.0.1"));
    await Promise.all(sockets.map((socket) => once(socket, "connect")));
    assert.equal((await send("/api/checks")).status, 503);
    for (const socket of sockets) socket.destroy();
    await until(async () => (await send("/api/checks")).status === 200);
  });

  test("a client that leaves cancels its judgment, and SIGTERM ends the rest", async (t) => {
    const mock = await systemOne(t);
    const judge = { ...mock.settings, timeoutMs: 600000 };
    const { child, send } = await serve(t, { config: { judge } });
    await until(async () => (await send("/api/status")).json.judge.health.state === "ok");
    mock.always = "stall";
    const body = JSON.stringify(question);
    const leaving = new AbortController();
    const abandoned = send("/api/decide", { body, signal: leaving.signal });
    await until(() => mock.requests.length === 2);
    leaving.abort();
    await assert.rejects(abandoned);
    // Were the first still in flight, this one would wait for it and send nothing.
    const pending = send("/api/decide", { body }).catch(() => {});
    await until(() => mock.requests.length === 3);
    child.kill("SIGTERM");
    assert.equal(await child.ended, 0);
    await pending;
  });

  test("a port in use is a one-line error", async (t) => {
    const { box, port } = await serve(t);
    const { status, stderr } = await box.run(["serve", "--port", String(port)]);
    assert.equal(status, 2);
    assert.match(stderr, /^discern: cannot listen on 127\.0\.0\.1 port \d+ .*choose another\n$/);
  });
});
