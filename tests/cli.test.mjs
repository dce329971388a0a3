import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { repository, sandbox } from "./support/discern.mjs";

test("every verb has help, and a slip of the finger gets a hint", async (t) => {
  const box = sandbox(t);
  const verbs = [...(await box.run(["--help"])).stdout.matchAll(/^ {2}([a-z-]+) /gm)].map(
    (match) => match[1],
  );
  assert.ok(verbs.includes("search"));
  for (const verb of verbs)
    assert.match((await box.run([verb, "--help"])).stdout, /Usage: .*--json/s);
  assert.deepEqual(await box.run(["serach"]), {
    status: 2,
    stdout: "",
    stderr: "discern: no verb `serach`; did you mean `search`?\n",
  });
  assert.match(
    (await box.run(["search", "-n", "many", "x"])).stderr,
    /--count takes a whole number, not `many`/,
  );
});

test("`call` answers a bad request and serves the next", async (t) => {
  const input = [
    "{oops",
    "",
    '{"results": 3}',
    '{"reslts": []}',
    "[".repeat(500),
    '{"results": []}',
  ].join("\r\n");
  const { stdout } = await sandbox(t).run(["call", "dedupe"], { input });
  const replies = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  assert.deepEqual(
    replies.map((reply) => reply.error?.code),
    ["invalid", "invalid", "invalid", "too_large", undefined],
  );
  assert.equal(replies[2].error.message, "unknown key `reslts`; did you mean `results`?");
});

test("configuration", async (t) => {
  const box = sandbox(t);
  const features = async (...flags) =>
    JSON.parse((await box.run(["status", "--json", ...flags])).stdout).features;

  await t.test("is read as people save it", async () => {
    const text = '\uFEFF// mine\r\n{\r\n  "dedupe": false, /* off */\r\n\r\n}\r\n';
    for (const content of [text, text.replaceAll("\n", ""), Buffer.from(text, "utf16le")]) {
      box.configure(content);
      assert.equal((await features()).dedupe, false);
    }
    for (const content of ["", "// nothing yet"]) {
      box.configure(content);
      assert.equal((await features()).dedupe, true);
    }
  });

  await t.test("is overridden by project, then by flags", async () => {
    box.configure({
      gate: false,
      projects: { [box.root]: { dedupe: false }, "/elsewhere": { gate: true } },
    });
    const { gate, dedupe } = await features();
    assert.deepEqual([gate, dedupe], [false, false]);
    assert.equal((await features("--set", "dedupe.minContainment=0.9")).dedupe, true);
  });

  await t.test("mistakes are named with their remedy", async () => {
    const cases = [
      [{ gate: { maxResult: 2 } }, "unknown key `gate.maxResult`; did you mean `gate.maxResults`?"],
      [{ freshness: "oneDay" }, "`freshness` is now `search.freshness`"],
      [{ gate: { model: "jev-latest" } }, "`gate.model` is now `judge.model`"],
      [{ search: { count: 51 } }, "`search.count` must be at most 50"],
      [{ gate: "yes" }, "`gate` must be of type boolean or object, not string"],
      ['{\n"gate" true}', "invalid JSON at line 2, column 8: syntax error"],
    ];
    for (const [settings, message] of cases) {
      box.configure(settings);
      assert.equal(
        (await box.run(["status"])).stderr,
        `discern: ${box.env.DISCERN_CONFIG}: ${message}\n`,
      );
    }
  });
});

test("the published schema is the one in force", async (t) => {
  const { stdout } = await sandbox(t).run(["status", "--schema"]);
  const published = readFileSync(join(repository, "docs/config.schema.json"), "utf8");
  assert.ok(stdout === published, "run: ./dev run status --schema > docs/config.schema.json");
});
