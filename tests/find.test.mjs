import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import {
  chmodSync,
  linkSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { sandbox } from "./support/discern.mjs";
import { systemOne } from "./support/system-one.mjs";

const SHOP = {
  "src/retry.py":
    'import time\n\nLIMIT = 5\n\n\ndef schedule_retry(job, attempt):\n    """Waits longer after each failure."""\n    time.sleep(2**attempt)\n',
  "src/worker.py":
    'from retry import schedule_retry\n\n\ndef work(job):\n    if not job.run():\n        print("the job gave up after too many attempts")\n        schedule_retry(job, 1)\n',
  "src/cart.py": "class Cart:\n    def total(self):\n        return sum(self.prices)\n",
  "tests/test_retry.py": "def test_schedule_retry():\n    schedule_retry(None, 0)\n",
  "vendor/lib/retry.py": "def schedule_retry(job):\n    pass\n",
  "README.md": "# Shop\n\n## Installation\n\nRun the installer. Failed jobs are retried.\n",
};

// A file changed within the last tick of the clock is read again by the next search too.
const settle = () => sleep(30);
const paths = (reply) => reply.hits.map((hit) => hit.path);
const segments = (box) => [...box.stored()].filter(([path]) => path.endsWith(".segment"));

async function project(t, files = SHOP, options = {}) {
  const box = sandbox(t, options);
  for (const [name, content] of Object.entries(files)) box.write(name, content);
  await settle();
  return box;
}

function manyFiles(count, words = 0) {
  const filler = (i) => Array.from({ length: words }, (_, j) => `name${i}x${j}`).join("\n");
  const file = (i) => [
    `pkg${i % 100}/part${i}.go`,
    `func Part${i}() { useShared() }\n${filler(i)}`,
  ];
  return Object.fromEntries(Array.from({ length: count }, (_, i) => file(i)));
}

test("a question finds the definition, ahead of callers, tests and vendored copies", async (t) => {
  const box = await project(t);
  await box.call("status", {});
  assert.deepEqual(segments(box), [], "nothing is indexed before the first find");
  const find = box.open("find");
  const reply = await find({ query: "where are retries scheduled?", root: box.project });
  const { path, start, end, excerpt } = reply.hits[0];
  assert.deepEqual([path, start, end], ["src/retry.py", 6, 8]);
  assert.equal(excerpt, "def schedule_retry(job, attempt):");
  assert.match(reply.text, /^Searched 6 files; left out: nothing\./);
  assert.match(reply.text, /src\/retry\.py:6-8 \(score 0\.\d\d\)\n {2}6: def schedule_retry/);

  const best = async (query) => paths(await find({ query }))[0];
  assert.equal(await best("schedule_retry"), "src/retry.py");
  assert.equal(await best("tests for scheduling a retry"), "tests/test_retry.py");
  assert.equal(await best("A test fails\n\ntests/test_retry.py: schedule_retry"), "src/retry.py");
  assert.equal(await best("installation"), "README.md");
  assert.equal(await best("cart.py"), "src/cart.py");
  assert.equal(
    await best("Crash\n\nIt says: the job gave up after too many attempts"),
    "src/worker.py",
  );
});

test("the verb prints like grep, with paths from the current folder", async (t) => {
  const box = await project(t);
  const found = await box.run(["find", "--in", "src", "-n", "1", "Cart"]);
  assert.equal(found.stdout, "src/cart.py:1:class Cart:\n");
  assert.match(found.stderr, /Searched 3 files/);
  const piped = await box.run(["find", "--exclude", "src/", "-n", "1", "-"], {
    input: "installer",
  });
  assert.match(piped.stdout, /^README\.md:5:Run the installer/m);
  const none = await box.run(["find", "zeppelin"]);
  assert.deepEqual([none.status, none.stdout], [1, ""]);
  assert.match((await box.run(["find", "--in", "nowhere", "x"])).stderr, /nowhere: No such file/);
  assert.match((await box.run(["find", "??"])).stderr, /no word to search for/);
});

test("files as editors save them give the same hit", async (t) => {
  const text = "# Größe\n\n\n\ndef measure_größe():\n    return 1\n";
  const crlf = `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  const box = await project(t, {
    "a.py": text,
    "b.py": crlf,
    "c.py": Buffer.from(crlf, "utf16le"),
  });
  const { hits } = await box.call("find", { query: "measure größe" });
  assert.equal(hits.length, 3);
  for (const hit of hits) assert.deepEqual(hit.lines, hits[0].lines);
});

test("Q1: re-included files are found at every depth, and a worktree's copies are not", async (t) => {
  const go = "func Serve() {}\n";
  const files = { "a.go": go, "x/y/z/b.go": go, "x/c.txt": go, ".gitignore": "*\n!*/\n!*.go\n" };
  const box = await project(t, files);
  const git = (...args) => execFileSync("git", args, { cwd: box.project, env: box.env });
  git("init", "-q", "-b", "main");
  git("add", ".");
  git("-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "t");
  git("worktree", "add", "-q", "trees/copy");
  const reply = await box.call("find", { query: "Serve" });
  assert.deepEqual(paths(reply).sort(), ["a.go", "x/y/z/b.go"]);
  assert.equal(reply.coverage.files, 2);
  assert.deepEqual(reply.coverage.skipped, { ignored: 2, worktree: 1 });
});

test("Q2: in 20,000 files, a renamed function is found at once and one file is read", async (t) => {
  const box = await project(t, manyFiles(200));
  // Links are much quicker to make than files.
  for (let i = 200; i < 20000; i++) {
    linkSync(join(box.project, "pkg0/part0.go"), join(box.project, `pkg${i % 100}/part${i}.go`));
  }
  await settle();
  const find = box.open("find");
  assert.equal((await find({ query: "Part77" })).coverage.read, 20000);
  box.write("pkg77/part77.go", "package a\n\n// Moved.\n\nfunc Refund() {}\n");
  const { hits, coverage } = await find({ query: "Refund" });
  assert.deepEqual(hits[0].lines, [{ line: 5, text: "func Refund() {}" }]);
  assert.equal(coverage.read, 1);
  renameSync(join(box.project, "pkg77/part77.go"), join(box.project, "moved.go"));
  assert.deepEqual(paths(await box.call("find", { query: "Refund" })), ["moved.go"]);
  rmSync(join(box.project, "moved.go"));
  assert.deepEqual(paths(await find({ query: "Refund" })), []);
});

test("Q3: deep nesting is split by lines, and a partial list says so", async (t) => {
  const deep = `${"if (a) {\n".repeat(5000)}deepest();\n${"}\n".repeat(5000)}`;
  const box = await project(t, { ...manyFiles(300), "deep.js": deep });
  const [hit] = (await box.call("find", { query: "deepest" })).hits;
  assert.deepEqual(hit.lines, [{ line: 5001, text: "deepest();" }]);
  assert.ok(hit.end - hit.start < 80);
  const { text } = await box.call("find", { query: "useShared" });
  assert.match(text, /partial list: the best 10 of 300 files/);
});

test("odd files are skipped and counted", async (t) => {
  const box = await project(t, {
    "good.c": "int needle;\n",
    "latin.c": Buffer.from("int needle; /* caf\xe9 */\n", "latin1"),
    "blob.dat": "needle\0",
    "made.go": "// Code generated by a tool. DO NOT EDIT.\nvar needle int\n",
    "locked.c": "int other;\n",
    ".env": "needle=1\n",
  });
  truncateSync(box.write("huge.c", "int needle;\n"), 100 << 20);
  chmodSync(join(box.project, "locked.c"), 0);
  symlinkSync(".", join(box.project, "loop"));
  execFileSync("mkfifo", [join(box.project, "pipe.c")]);
  const unreadable = process.getuid() === 0 ? 1 : 2;
  const expected = { secret: 1, binary: 1, generated: 1, symlink: 1, unreadable };
  for (const _ of ["cold", "warm"]) {
    const reply = await box.call("find", { query: "needle" });
    assert.deepEqual(paths(reply), ["good.c"]);
    assert.deepEqual(reply.coverage.skipped, { ...expected, "too large": 1, "not UTF-8": 1 });
  }
  box.configure({ find: { maxFiles: 3 } });
  assert.match((await box.call("find", { query: "needle" })).error.message, /too large to search/);
});

test("excerpts are scrubbed, and the index holds no text", async (t) => {
  const token = `ghp_${"k3Jd8sLq0Zx7".repeat(3)}`;
  const key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey;
  const pem = key.export({ type: "pkcs8", format: "pem" });
  const keyLine = pem.split("\n")[2];
  const box = await project(t, {
    "deploy.py": `def publish_release():\n    upload("release", "${token}")\n`,
    "signing.py": `SIGNING = """\n${pem}"""\n`,
  });
  const reply = await box.call("find", { query: "upload a release" });
  assert.match(reply.hits[0].excerpt, /upload\("release", ".+"\)/);
  assert.ok(!JSON.stringify(reply).includes(token));
  const inside = await box.call("find", { query: keyLine });
  assert.equal(inside.hits[0].path, "signing.py");
  assert.ok(!JSON.stringify(inside).includes(keyLine));
  for (const [path, bytes] of box.stored()) {
    for (const text of [token, keyLine, "publish", "deploy.py"])
      assert.ok(!bytes.includes(text), path);
  }
});

test("damage, a kill in mid-build and rival processes lose nothing", async (t) => {
  const box = await project(t, manyFiles(1000, 400));
  const ask = async () => {
    const { hits, coverage } = await box.call("find", { query: "useShared" });
    assert.deepEqual([hits.length, coverage.matching], [10, 1000]);
    return coverage.read;
  };
  for (const wait of [30, 90]) {
    const child = box.spawn(["find", "useShared"]);
    await sleep(wait);
    child.kill("SIGKILL");
    await child.ended;
  }
  await Promise.all([ask(), ask(), ask()]);
  assert.equal(await ask(), 0);
  for (const [path, bytes] of segments(box)) writeFileSync(path, bytes.fill(7, bytes.length >> 3));
  await ask();
  assert.ok(segments(box).length > 0);
});

test("a host is confined to its project", async (t) => {
  const box = await project(t);
  const outside = box.write(join(box.root, "other/cart.py"), "class Cart: pass\n");
  symlinkSync(join(outside, ".."), join(box.project, "link"));
  const child = box.spawn(["rpc"]);
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const rpc = async (method, params) => {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`);
    for (;;) {
      const message = JSON.parse((await replies.next()).value);
      if (message.id === 1) return message;
    }
  };
  for (const root of ["../other", join(box.root, "other"), "link"]) {
    assert.match((await rpc("find", { query: "Cart", root })).error.message, /outside/);
  }
  const { result } = await rpc("find", { query: "Cart", root: "src" });
  assert.deepEqual(paths(result), ["cart.py"]);
  assert.match(result.text, /^src\/cart\.py:1-3/m);
});

test("the encoder decides between files that the words leave close", async (t) => {
  const files = {
    "a.py":
      "def check_oven():\n    pass\ndef bake_bread():\n    pass\ndef knead_dough():\n    pass\n",
    "b.py":
      "def check_card():\n    pass\ndef send_bill():\n    pass\ndef pay_invoice():\n    pass\n",
  };
  const query = "check money owed by a customer";
  const box = await project(t, files);
  assert.deepEqual(paths(await box.call("find", { query })), ["b.py", "a.py"]);
  const bare = await project(t, files, { models: false });
  const reply = await bare.call("find", { query });
  assert.deepEqual(paths(reply), ["a.py", "b.py"]);
  assert.match(reply.trace.stages.meaning.failed, /all-MiniLM-L6-v2/);
});

test("a hosted judge reranks in one request, and its failure changes nothing", async (t) => {
  const judge = await systemOne(t, {
    answer: ({ subject }) => Number(subject.includes("worker.py")),
  });
  const box = await project(t, SHOP, { config: { judge: judge.settings } });
  assert.equal(paths(await box.call("find", { query: "retry a job" }))[0], "src/worker.py");
  assert.equal(judge.bodies.length, 1);
  judge.always = { status: 400, json: { detail: "no" } };
  const reply = await box.call("find", { query: "schedule a retry" });
  assert.equal(paths(reply)[0], "src/retry.py");
  assert.match(reply.trace.stages.judge.failed, /400/);
});
