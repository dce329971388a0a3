import assert from "node:assert/strict";
import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { modelCache, repository, sandbox } from "./support/discern.mjs";
import { loopback } from "./support/loopback.mjs";

const NAME = "ms-marco-TinyBERT-L2-v2";
const WEIGHTS = "model.safetensors";
const spec = JSON.parse(readFileSync(join(repository, `src/model/catalogue/${NAME}.json`)));
const cacheName = (name) => `models--${name.replace("/", "--")}`;
const snapshot = (cache) => join(cache, cacheName(spec.repository), "snapshots", spec.revision);
const blobs = (box) => join(box.env.HF_HUB_CACHE, cacheName(spec.repository), "blobs");
const weights = readFileSync(join(snapshot(modelCache), WEIGHTS));

/** What the hub answers, from the models that `./dev test` pulled. */
function serve({ url, headers }) {
  const [, name, revision, file] = url.match(/^\/(.+)\/resolve\/(\w+)\/(.+)$/);
  const bytes = readFileSync(join(modelCache, cacheName(name), "snapshots", revision, file));
  const start = Number(headers.range?.match(/\d+/)[0] ?? 0);
  const range = `bytes ${start}-${bytes.length - 1}/${bytes.length}`;
  if (start === 0) return { body: bytes };
  return { status: 206, headers: { "content-range": range }, body: bytes.subarray(start) };
}

/** An empty cache and a hub; `onWeights` answers for the large files, given its attempt's number. */
async function setUp(t, { onWeights = serve, env, config } = {}) {
  const asked = [];
  const hub = await loopback(t, (request, response) =>
    request.url.endsWith(WEIGHTS)
      ? onWeights(request, response, asked.push(request))
      : serve(request),
  );
  const online = { HF_ENDPOINT: `${hub.url}/`, HF_HUB_OFFLINE: "0" };
  const box = sandbox(t, { models: false, config, env: { ...online, ...env } });
  return { box, hub, asked, pull: () => box.run(["models", "pull", NAME]) };
}

async function assertIntact(box) {
  const { status, stdout } = await box.run(["models", "verify", NAME]);
  assert.match(stdout, /verified/);
  assert.equal(status, 0);
}

test("pull fills the standard cache, and asks nothing the second time", async (t) => {
  const { box, hub, pull } = await setUp(t);
  assert.match((await box.run(["models"])).stdout, /TinyBERT\S+ +18 MB +missing/);
  assert.equal((await box.run(["models", "verify", NAME])).status, 1);
  const { stdout, stderr } = await pull();
  assert.match(stdout, /on disk/);
  assert.equal(stderr, `discern: downloading ${NAME} (18 MB)\n`);
  for (const file of spec.files) {
    const link = readlinkSync(join(snapshot(box.env.HF_HUB_CACHE), file.path));
    assert.equal(link, `../../blobs/${file.etag ?? file.sha256}`);
  }
  await assertIntact(box);
  assert.equal((await pull()).stderr, "");
  assert.equal(hub.requests.length, spec.files.length);
});

test("two processes download a file once", async (t) => {
  const { box, asked, pull } = await setUp(t);
  for (const { status } of await Promise.all([pull(), pull()])) assert.equal(status, 0);
  assert.equal(asked.length, 1);
  await assertIntact(box);
});

test("a broken transfer resumes where it stopped", async (t) => {
  const { box, asked, pull } = await setUp(t, {
    onWeights(request, response, attempt) {
      if (attempt > 1) return serve(request);
      response.writeHead(200, { "content-length": weights.length });
      response.write(weights.subarray(0, 5000), () => response.destroy());
    },
  });
  assert.equal((await pull()).status, 0);
  assert.equal(asked[1].headers.range, "bytes=5000-");
  await assertIntact(box);
});

for (const [title, left, onWeights, attempts] of [
  ["a sound part is kept", weights.subarray(0, 9000), serve, 1],
  ["a spoilt part is replaced", Buffer.alloc(9000), serve, 2],
  ["a hub may ignore the range", weights.subarray(0, 9000), () => ({ body: weights }), 1],
]) {
  test(`after an interrupted process, ${title}`, async (t) => {
    const { box, asked, pull } = await setUp(t, { onWeights });
    box.write(join(blobs(box), `${spec.files.at(-1).sha256}.incomplete`), left);
    assert.equal((await pull()).status, 0);
    assert.equal(asked[0].headers.range, "bytes=9000-");
    assert.equal(asked.length, attempts);
    await assertIntact(box);
  });
}

test("a rate limit is waited out, and the token stays with the hub", async (t) => {
  const storage = await loopback(t, () => ({ body: weights }));
  const { box, asked, pull } = await setUp(t, {
    env: { HF_TOKEN: "made-up" },
    onWeights: (_request, _response, attempt) =>
      attempt === 1
        ? { status: 429, headers: { ratelimit: '"api";r=0;t=0' } }
        : { status: 302, headers: { location: `${storage.url}/blob` } },
  });
  assert.equal((await pull()).status, 0);
  assert.equal(asked[1].headers.authorization, "Bearer made-up");
  assert.equal(storage.requests[0].headers.authorization, undefined);
  await assertIntact(box);
});

test("a stale token does not block a public model", async (t) => {
  const { pull } = await setUp(t, {
    env: { HF_TOKEN: "stale" },
    onWeights: (request) => (request.headers.authorization ? { status: 401 } : serve(request)),
  });
  assert.equal((await pull()).status, 0);
});

for (const [reply, cause] of [
  [{ body: "<html>Sign in to this network</html>" }, /does not have the pinned SHA-256/],
  [{ status: 404, headers: { "x-error-message": "No such entry" } }, /HTTP 404 \(No such entry\)/],
  [{ status: 503, headers: { "retry-after": "0" } }, /HTTP 503/],
  [{ status: 429, headers: { "retry-after": "3600" } }, /HTTP 429/],
]) {
  test(`a failed download installs nothing and says why: ${cause.source}`, async (t) => {
    const { box } = await setUp(t, { onWeights: () => reply });
    const { error } = await box.call("models", { action: "pull", names: [NAME] });
    assert.match(error.message, cause);
    assert.match(error.message, /discern models pull/);
    assert.ok(!existsSync(join(snapshot(box.env.HF_HUB_CACHE), WEIGHTS)));
    assert.ok(!readdirSync(blobs(box)).includes(spec.files.at(-1).sha256));
  });
}

test("verify finds a changed byte, and pull repairs it", async (t) => {
  const { box, pull } = await setUp(t);
  await pull();
  await assertIntact(box);
  const path = join(snapshot(box.env.HF_HUB_CACHE), WEIGHTS);
  writeFileSync(path, Buffer.from(weights).fill(7, 9e6, 9e6 + 1));
  const { status, stderr } = await box.run(["models", "verify", NAME]);
  assert.equal(status, 1);
  assert.match(stderr, /model\.safetensors is damaged \(its SHA-256.*`discern models pull`/);
  await pull();
  await assertIntact(box);
});

for (const [options, cause] of [
  [{ env: { HF_HUB_OFFLINE: "Yes" } }, /HF_HUB_OFFLINE is set/],
  [{ config: { models: { download: false } } }, /models\.download is false/],
  [{ config: { models: { folder: "~/absent" } } }, /hf download .* --local-dir .*absent/],
]) {
  test(`no request is made: ${cause.source}`, async (t) => {
    const { hub, pull } = await setUp(t, options);
    const { status, stderr } = await pull();
    assert.equal(status, 2);
    assert.match(stderr, cause);
    assert.deepEqual(hub.requests, []);
  });
}

test("a folder stands in for the hub", async (t) => {
  const { box } = await setUp(t, { config: { models: { folder: "~/mine" } } });
  for (const { path } of spec.files) {
    const target = join(box.home, "mine", spec.repository, path);
    cpSync(join(snapshot(modelCache), path), target, { dereference: true });
  }
  await assertIntact(box);
});

test("the cache is where the Hugging Face clients put it", async (t) => {
  const box = sandbox(t, { env: { HF_HUB_CACHE: "", DISK: "/disk" } });
  for (const [env, cache] of [
    [{}, join(box.home, ".cache/huggingface/hub")],
    [{ XDG_CACHE_HOME: "/xdg" }, "/xdg/huggingface/hub"],
    [{ HF_HOME: "~/hf" }, join(box.home, "hf/hub")],
    [{ HF_HOME: "/hf", HF_HUB_CACHE: "$DISK/$UNSET" }, "/disk/$UNSET"],
  ]) {
    const { models } = await box.call("models", { names: [spec.repository] }, { env });
    assert.equal(models[0].folder, snapshot(cache));
  }
});

test("an unknown model or action is named", async (t) => {
  const box = sandbox(t);
  assert.match((await box.run(["models", "pull", "gpt"])).stderr, /no model "gpt"; choose from/);
  assert.match((await box.run(["models", "fetch"])).stderr, /action.*list.*pull.*verify/);
});

const SEARCH = {
  query: "how long does a litre take to boil",
  results: [
    { url: "https://a.example/", title: "Kettle", text: "A litre boils in three minutes." },
  ],
};
const ranking = (reply) => reply.trace.stages.find((stage) => stage.name === "rank");

test("`call` waits for the models that it needs", async (t) => {
  const { box } = await setUp(t);
  assert.notEqual(ranking(await box.call("sift", SEARCH)).judge, "lexical");
});

test("after a failed download ranking is lexical, says why, and does not keep asking", async (t) => {
  const { box, asked } = await setUp(t, { onWeights: () => ({ status: 403 }) });
  const sift = box.open("sift");
  const first = await sift(SEARCH);
  assert.equal(first.results[0].text, SEARCH.results[0].text);
  assert.match(ranking(first).note, /lexical.*HTTP 403/);
  const attempts = asked.length;
  assert.match(ranking(await sift(SEARCH)).note, /lexical.*HTTP 403/);
  assert.equal(asked.length, attempts);
});

test("a model damaged after it was checked is an error, not a wrong ranking", async (t) => {
  const { box } = await setUp(t);
  await box.call("sift", SEARCH);
  const path = join(snapshot(box.env.HF_HUB_CACHE), WEIGHTS);
  for (const [bytes, fault] of [
    [Buffer.from(weights).fill(0, 17e6, 17e6 + 64), /damaged \(its SHA-256/],
    [weights.subarray(0, 1000), /damaged \(it has 1000 bytes/],
  ]) {
    writeFileSync(path, bytes);
    assert.match((await box.call("sift", SEARCH)).error.message, fault);
  }
});

test("a server answers at once and downloads in the background, with one notice", async (t) => {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const { box } = await setUp(t, { onWeights: (request) => released.then(() => serve(request)) });
  const server = box.spawn(["rpc"]);
  const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const notices = [];
  async function rank() {
    const request = { jsonrpc: "2.0", id: 1, method: "sift", params: SEARCH };
    server.stdin.write(`${JSON.stringify(request)}\n`);
    for (;;) {
      const message = JSON.parse((await lines.next()).value);
      if (message.id) return ranking(message.result);
      if (message.method === "notice") notices.push(message.params.message);
    }
  }

  assert.match((await rank()).note, /lexical.*still being downloaded/);
  release();
  for (let tries = 0; (await rank()).judge === "lexical"; tries++) {
    assert.ok(tries < 600, "the download never ended");
    await sleep(100);
  }
  assert.equal(notices.filter((text) => /downloading \d+ MB/.test(text)).length, 1);
});
