import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { binary } from "./support/discern.mjs";
import { loopback } from "./support/loopback.mjs";
import { callTool, startOpenCode, until, writeFiles } from "./support/opencode.mjs";
import {
  answer,
  langSearch,
  madeUpToken,
  placeholder,
  searchResults,
} from "./support/opencode-samples.mjs";

const host = await startOpenCode();
after(() => host.close());

const token = madeUpToken("lifecycle");
const search = callTool("websearch", { query: "how often does the queue retry a failed job" });

function isRunning(pid) {
  const states = execFileSync("ps", ["-A", "-o", "pid=,stat="], { encoding: "utf8" });
  return new RegExp(`^\\s*${pid} +[^Z ]`, "m").test(states);
}

test("one engine serves two projects at once, each with its own options", async (t) => {
  const arrived = [];
  const meet = async () => {
    arrived.push(true);
    await until(() => arrived.length === 2, "both projects' searches");
    return searchResults;
  };
  const providers = [await langSearch(t, meet), await langSearch(t, meet)];
  const masking = host.project({ options: providers[0].options });
  const open = host.project({ options: { ...providers[1].options, scrub: false } });
  const turns = await Promise.all([masking, open].map((project) => project.turn(token, [search])));

  assert.deepEqual(
    turns.map(({ text }) => text.includes(token)),
    [false, true],
  );
  assert.deepEqual(
    providers.map(({ requests }) => requests.length),
    [1, 1],
  );
  assert.equal(host.engines().length, 1);
  assert.equal((await masking.ask("audit", { kind: "search" })).length, 1);
});

test("an engine killed in mid-call is restarted and the call repeated, once", async (t) => {
  let kills = 1;
  const provider = await langSearch(t, () => {
    if (kills-- <= 0) return searchResults;
    process.kill(host.engines()[0], "SIGKILL");
  });
  const session = await host.project({ options: provider.options }).session();
  const repeated = await session.turn("go", [search]);
  assert.ok(repeated.result.includes(answer), repeated.result);
  assert.equal(provider.requests.length, 2);

  kills = 2;
  const again = callTool("websearch", { query: "what does the queue do with a failed job" });
  const { result, text } = await session.turn(token, [again]);
  assert.match(result, /engine stopped twice/);
  assert.equal(provider.requests.length, 4);
  assert.ok(!text.includes(token));
});

test("while the engine cannot restart, nothing reaches the model", async () => {
  const engine = join(host.home, "fragile");
  writeFiles(host.home, { fragile: `#!/bin/sh\necho $$ > "$0.pid"\nexec "${binary}" "$@"\n` });
  chmodSync(engine, 0o755);
  const session = await host.project({ options: { engine } }).session();
  assert.equal((await session.turn("hello")).requests.length, 1);

  writeFiles(host.home, { fragile: "#!/bin/sh\nexit 1\n" });
  process.kill(Number(readFileSync(`${engine}.pid`, "utf8")), "SIGKILL");
  assert.deepEqual((await session.turn(token)).requests, []);
});

test("interrupting a turn cancels the engine's request", async (t) => {
  let hungUp = false;
  const site = await loopback(t, (_, response) => {
    response.on("close", () => {
      hungUp = true;
    });
  });
  const session = await host.project().session();
  const turn = session.turn(site.url, [callTool("webfetch", { url: site.url })]);
  await until(() => site.requests.length, "the fetch");
  await session.api("POST", "/interrupt", {});
  await until(() => hungUp, "the engine to hang up", 10_000);
  await turn;
});

test("a lone surrogate or a line separator in a message does not upset the engine", async () => {
  const { messages } = await host
    .project()
    .turn("go", [
      callTool("execute", { code: `return "\\ud800 \\u2028 \\\\ud800 " + "${token}".trim()` }),
    ]);
  assert.match(messages.at(-1).content, /^. \u2028 \\ud800 MASKED_/su);
});

test("without an engine the plugin registers nothing and names the remedy", async () => {
  const project = host.project({ options: { engine: join(host.home, "missing") } });
  const { tools } = await project.turn("hello");
  assert.equal(tools.recall, undefined);
  assert.equal(tools.webfetch.parameters.properties.query, undefined);
  const { active, problems } = await project.ask("state");
  assert.equal(active, false);
  assert.match(problems[0], /missing.*\.\/dev install/);
});

test("a bad option is shown, and the protections stay on", async () => {
  const project = host.project({ options: { scrubb: false, count: 3, tools: false } });
  const { text, tools } = await project.turn(token);
  assert.match(text, placeholder);
  assert.equal(tools.jev_screen, undefined);
  const { problems } = await project.ask("state");
  assert.match(problems[0], /scrubb.*scrub/);
  assert.match(problems[1], /search\.count/);
  assert.doesNotMatch(text, /scrubb/);
});

test("the package loads from a tarball and from a git URL", async () => {
  for (const plugin of Object.values(host.packages())) {
    const { text, tools } = await host.project({ plugin }).turn(token);
    assert.ok(tools.recall && !text.includes(token), plugin);
  }
});

test("with DISCERN_OFF, earlier placeholders restore and nothing else is done", async (t) => {
  const files = { "a.yml": `token: ${token}\n` };
  const state = join(host.home, ".local/state");
  const off = await startOpenCode({ env: { DISCERN_OFF: "1", XDG_STATE_HOME: state } });
  t.after(() => off.close());
  const project = host.project({ files });
  const read = callTool("read", { path: "a.yml" });
  const [masked] = (await project.turn("go", [read])).result.match(placeholder);

  const write = callTool("write", { path: "a.yml", content: `key: ${masked}\n` });
  const { result, tools } = await off.open(project.directory).turn("go", [write, read]);
  assert.ok(result.includes(`key: ${token}`), result);
  assert.equal(tools.recall, undefined);
});

test("start-up waits for no judge, and no engine outlives a host that is killed", async (t) => {
  const stalled = await loopback(t, () => undefined);
  const doomed = await startOpenCode();
  t.after(() => doomed.close());
  const judge = await loopback(t, () => undefined);
  const options = { judge: { provider: "custom", endpoint: judge.url, timeoutMs: 600_000 } };
  const session = await doomed.project({ options }).session();
  assert.ok((await session.turn("hello")).tools.jev_decide);

  session.turn(stalled.url, [callTool("webfetch", { url: stalled.url })]).catch(() => {});
  await until(() => stalled.requests.length, "a request in flight");
  const [engine] = doomed.engines();
  assert.ok(isRunning(engine));
  process.kill(doomed.pid, "SIGKILL");
  await until(() => !isRunning(engine), "the engine to exit");
});
