import assert from "node:assert/strict";
import {
  chmodSync,
  existsSync,
  lstatSync,
  readFileSync,
  realpathSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, sandbox } from "./support/discern.mjs";

const engine = realpathSync(binary);
const read = (path) => readFileSync(path, "utf8");
const withoutComments = (text) =>
  JSON.parse(text.replace(/^\s*\/\/.*$/gm, "").replace(/,(\s*[\]}])/g, "$1"));
const hosts = async (box) => (await box.call("status", {})).hosts;

test("OpenCode: the three old plugins carry over, and uninstall brings them back", async (t) => {
  const box = sandbox(t);
  const key = `sk-${"x7Kq2Lm9".repeat(4)}`;
  const original = `{
  // My settings.
  "model": "a/b",
  "plugins": [
    "someone-elses",
    {
      "package": "github:atvari-eu/opencode-decisions",
      // Judged by the host.
      "options": { "model": "jev-1.13", "approvals": true, "screen": { "mode": "annotate" }, "goPlan": "go" }
    },
    { "package": "@jamubc/opencode-langsearch", "options": { "apiKey": "${key}", "count": 5, "gate": { "maxResults": 3, "maxContentChars": 900 } } },
    "opencode-smart-reasoning",
  ],
}
`;
  const file = box.write(join(box.home, ".config/opencode/opencode.jsonc"), original);
  assert.match((await box.run(["setup", "opencode", "--dry-run"])).stdout, /^Would change/);
  assert.equal(read(file), original);

  const { status, stdout } = await box.run(["setup", "opencode"]);
  assert.equal(status, 0);
  assert.ok(!stdout.includes(key));
  assert.match(stdout, /opencode-decisions: `goPlan` has no counterpart/);
  assert.match(stdout, /opencode-langsearch: `gate.maxContentChars` has no counterpart/);
  assert.match(stdout, /opencode-langsearch: its judge was not carried over/);
  const { plugins, model } = withoutComments(read(file));
  assert.deepEqual([model, plugins.length, plugins[0]], ["a/b", 2, "someone-elses"]);
  assert.ok(existsSync(join(plugins[1].package, "package.json")));
  assert.deepEqual(plugins[1].options, {
    engine,
    judge: { provider: "opencode", model: "jev-1.13" },
    approvals: true,
    screen: { mode: "annotate" },
    search: { apiKey: key, count: 5 },
    gate: { maxResults: 3 },
    effort: { mode: "always" },
  });
  assert.equal((await hosts(box)).opencode, "set up");

  assert.match((await box.run(["setup", "opencode"])).stdout, /^No file needs changing/);
  await box.run(["uninstall"]);
  assert.equal(read(file), original);
});

test("Claude Code: hooks and the server are added once, through a link, and removed again", async (t) => {
  const box = sandbox(t);
  const theirs = { hooks: [{ type: "command", command: "say done" }] };
  const original = `\uFEFF${JSON.stringify({ theme: "dark", hooks: { Stop: [theirs] } }, null, 4).replaceAll("\n", "\r\n")}`;
  const real = box.write("dotfiles/settings.json", original);
  chmodSync(real, 0o644);
  const link = join(box.write(join(box.home, ".claude/keep"), ""), "../settings.json");
  symlinkSync(real, link);

  for (const _ of [1, 2])
    assert.match((await box.run(["setup", "claude-code"])).stdout, /--tavily/);
  const ours = {
    hooks: [{ type: "command", command: `'${engine}' hook claude-code`, timeout: 30 }],
  };
  const { hooks } = JSON.parse(read(real).slice(1));
  assert.deepEqual([hooks.Stop, hooks.PreToolUse], [[theirs, ours], [ours]]);
  assert.doesNotMatch(read(real), /[^\r]\n/);
  assert.ok(lstatSync(link).isSymbolicLink());
  assert.equal(statSync(real).mode & 0o777, 0o644);
  assert.deepEqual(JSON.parse(read(join(box.home, ".claude.json"))).mcpServers.discern, {
    type: "stdio",
    command: engine,
    args: ["mcp"],
  });

  box.write(real, read(real).replaceAll(engine, "/moved/discern"));
  assert.match(
    (await hosts(box))["claude-code"],
    /^broken: \/moved\/discern is gone; run `discern setup claude-code`/,
  );
  await box.run(["setup", "claude-code"]);
  assert.equal((await hosts(box))["claude-code"], "set up");

  await box.run(["uninstall", "claude-code"]);
  assert.equal(read(real), original);
  assert.deepEqual(JSON.parse(read(join(box.home, ".claude.json"))), {});
});

test("Codex: config.toml keeps its comments and other servers", async (t) => {
  const box = sandbox(t);
  const original = '# mine\nmodel = "m"\n\n[mcp_servers.other]\ncommand = "x" # theirs\n';
  const file = box.write(join(box.home, ".codex/config.toml"), original);
  assert.match((await box.run(["setup", "codex", "--tavily"])).stdout, /Open \/hooks in Codex/);
  assert.ok(
    read(file).startsWith(
      `${original}\n[mcp_servers.discern]\ncommand = "${engine}"\nargs = ["mcp"]\n`,
    ),
  );
  assert.equal((await box.call("status", {})).search.provider, "tavily");

  const later = "\n# added later\n[profile]\nname = 1\n";
  box.write(file, read(file) + later);
  await box.call("sift", { query: "x", results: [{ text: "x. ".repeat(999) }], budget: 20 });
  assert.ok(existsSync(join(box.env.DISCERN_HOME, "state")));
  await box.run(["uninstall", "--purge"]);
  assert.equal(read(file), original + later);
  assert.ok(!existsSync(join(box.env.DISCERN_HOME, "state")));
});

test("a file that cannot be parsed is refused, and nothing is touched", async (t) => {
  const box = sandbox(t);
  for (const [host, name, text, cause] of [
    ["opencode", ".config/opencode/opencode.json", '{"plugins": [}', /invalid JSON at line 1/],
    ["opencode", ".config/opencode/opencode.json", '{"plugins": {}}', /`plugins` is not a list/],
    ["codex", ".codex/config.toml", "a = 1\nb = \n", /invalid TOML at line 2/],
  ]) {
    const file = box.write(join(box.home, name), text);
    const { status, stderr } = await box.run(["setup", host]);
    assert.deepEqual([status, read(file)], [2, text]);
    assert.match(stderr, cause);
  }
  assert.ok(!existsSync(join(box.home, ".codex/hooks.json")));
});
