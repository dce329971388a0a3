import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { loopback } from "./support/loopback.mjs";
import { callTool, startOpenCode, until } from "./support/opencode.mjs";
import { madeUpToken, placeholder, projectWithMcp } from "./support/opencode-samples.mjs";

const host = await startOpenCode();
after(() => host.close());

const lastPlaceholder = (request) => request.text.match(new RegExp(placeholder, "g")).at(-1);
const write = (path, content) => (request) =>
  callTool("write", { path, content: content(lastPlaceholder(request)) });

function assertNeverSent(...secrets) {
  const sent = JSON.stringify(host.model.requests.map((request) => request.body));
  for (const secret of secrets) assert.ok(!sent.includes(secret), `the model saw ${secret}`);
}

test("a file that is read masked and written back keeps its secret", async () => {
  const token = madeUpToken("rewrite");
  const project = host.project({ files: { "app.yml": `token: ${token}\nport: 80\n` } });
  const { asked } = await project.turn("change the port", [
    callTool("read", { path: "app.yml" }),
    write("app.yml", (masked) => `token: ${masked}\nport: 81\n`),
    (request) => {
      const line = `token: ${lastPlaceholder(request)}`;
      return callTool("edit", { path: "app.yml", oldString: line, newString: `auth_${line}` });
    },
  ]);
  assert.equal(project.read("app.yml"), `auth_token: ${token}\nport: 81\n`);
  assert.deepEqual(asked, []);
  assertNeverSent(token);
});

test("a pasted secret reaches .env, but not the title, the summary or a subagent", async () => {
  const token = madeUpToken("pasted");
  const project = host.project({ files: { ".gitignore": ".env\n" } });
  const session = await project.session({ title: undefined });
  await session.turn(`Put ${token} in .env`, [
    write(".env", (masked) => `GITHUB_TOKEN=${masked}\n`),
    (request) => {
      const prompt = `Check ${lastPlaceholder(request)}`;
      return callTool("subagent", { agent: "general", description: "check", prompt });
    },
  ]);
  assert.equal(project.read(".env"), `GITHUB_TOKEN=${token}\n`);

  const title = await until(() => session.requests.find(({ body }) => !body.tools), "a title");
  assert.match(title.text, placeholder);
  const before = session.requests.length;
  await session.api("POST", "/compact", {});
  await session.settle();
  assert.match(session.requests[before].text, placeholder);
  assertNeverSent(token);
});

test("secrets without a vendor's prefix are masked wherever they come from", async () => {
  const passwords = ["v9!Qe#2x%Lm", "k7$Tr0wQz4", "Zx8#pW2!nRq", "Hq5!vB9#tYe", "Jm3#cK7!uPa"];
  const project = await projectWithMcp(
    host,
    { log: `Server=db.example.com;Pwd=${passwords[1]};` },
    {
      files: {
        "mail.conf": `SMTP_PASSWORD=${passwords[0]}\n`,
        "late.conf": `LATE_PASSWORD=${passwords[2]}\n`,
        "attached.conf": `FTP_PASSWORD=${passwords[3]}\n`,
        "AGENTS.md": `Use DB_PASSWORD=${passwords[4]} here.\n`,
      },
    },
  );
  const session = await project.session();
  const steps = [
    callTool("shell", { command: "grep -n SMTP mail.conf" }),
    callTool("wiki_echo", { key: "log" }),
    callTool("wiki_echo", { key: "log", fail: true }),
    callTool("shell", { command: "cat late.conf", background: true }),
  ];
  await session.turn("look", steps, {
    files: [{ uri: `file://${project.directory}/attached.conf` }],
  });
  const { text } = await until(
    () => session.requests.find((request) => request.text.includes("LATE_PASSWORD")),
    "the background output",
  );
  for (const name of ["SMTP_PASSWORD", "Pwd", "LATE_PASSWORD", "FTP_PASSWORD", "DB_PASSWORD"]) {
    assert.match(text, new RegExp(`${name}=${placeholder.source}`));
  }
  assertNeverSent(...passwords);
});

test("copying a secret into a tracked file needs the user's yes", async () => {
  const token = madeUpToken("example");
  const project = host.project({ files: { ".gitignore": ".env\n", ".env": `TOKEN=${token}\n` } });
  const steps = [
    callTool("shell", { command: "cat .env" }),
    write(".env.example", (masked) => `TOKEN=${masked}\n`),
  ];
  const refused = await project.turn("make an example", steps, { answer: "reject" });
  assert.match(refused.asked[0].action, /^discern: .*\.env\.example/);
  assert.ok(!existsSync(join(project.directory, ".env.example")));

  await project.turn("make an example", steps, { answer: "once" });
  assert.equal(project.read(".env.example"), `TOKEN=${token}\n`);
  assertNeverSent(token);
});

test("an MCP tool gets a secret after one yes for the conversation", async () => {
  const token = madeUpToken("mcp");
  const project = await projectWithMcp(host, {}, { files: { "key.txt": `${token}\n` } });
  const send = (request) => callTool("wiki_echo", { note: lastPlaceholder(request) });
  const steps = [callTool("read", { path: "key.txt" }), send, send];
  const { asked } = await project.turn("send it", steps, { answer: "once" });
  assert.equal(asked.length, 1);
  assert.equal(project.read("replies.json.calls"), `{"note":"${token}"}\n`.repeat(2));
  assertNeverSent(token);
});

test("a fetch carries a secret to the host that the user named with it, and asks for another", async (t) => {
  const token = madeUpToken("fetch");
  const site = await loopback(t, ({ url }) => ({
    headers: { "content-type": "text/plain" },
    body: url,
  }));
  const fetch = (request) =>
    callTool("webfetch", { url: `${site.url}/me?key=${lastPlaceholder(request)}` });
  const project = host.project({ options: { read: { allow: ["127.0.0.1"] } } });

  assert.equal((await project.turn(`My key is ${token}`, [fetch])).asked.length, 1);
  assert.equal(site.requests.length, 0);
  const { asked, result } = await project.turn(`Try ${token} on ${site.url}`, [fetch]);
  assert.deepEqual(asked, []);
  assert.equal(site.requests[0]?.url, `/me?key=${token}`, result);
  assertNeverSent(token);
});

test("a placeholder that stands for nothing is refused, not written", async () => {
  const project = host.project();
  const content = "MASKED_github_token_0123456789ab";
  const { result } = await project.turn("go", [callTool("write", { path: "a.txt", content })]);
  assert.match(result, /"error".*MASKED_github_token_0123456789ab/);
  assert.ok(!existsSync(join(project.directory, "a.txt")));
});

test("earlier messages stay the same bytes, also across a restart of the engine", async () => {
  const [pasted, stored] = [madeUpToken("stable"), madeUpToken("stable file")];
  const project = host.project({
    files: { ".gitignore": ".env\n", "a.yml": `token: ${stored}\n` },
  });
  const session = await project.session();
  const first = await session.turn(`my token is ${pasted}`);
  await session.turn("read", [callTool("read", { path: "a.yml" })]);
  const killEngine = async () => {
    process.kill(host.engines()[0], "SIGKILL");
    await until(() => host.engines().length === 0, "the engine's end");
    const content = first.text.match(placeholder)[0];
    return callTool("write", { path: ".env", content });
  };
  await session.turn("save it", [killEngine]);
  assert.equal(project.read(".env"), pasted);

  const histories = session.requests.map(({ messages, body }) => [body.tools, ...messages]);
  for (const [index, later] of histories.slice(1).entries()) {
    const earlier = histories[index];
    assert.equal(JSON.stringify(later.slice(0, earlier.length)), JSON.stringify(earlier));
  }
  assertNeverSent(pasted, stored);
});

test("/discern off holds for one conversation, and placeholders still restore", async () => {
  const [early, pasted, late] = ["early", "early paste", "late"].map(madeUpToken);
  const project = host.project({
    files: { "a.yml": `token: ${early}\n`, "b.yml": `token: ${late}\n` },
  });
  const session = await project.session();
  await session.turn(`read; also ${pasted}`, [callTool("read", { path: "a.yml" })]);
  await session.api("POST", "/command", { name: "discern", text: "off" });

  const readLate = [callTool("read", { path: "b.yml" })];
  const off = await session.turn("go on", [
    write("a.yml", (masked) => `key: ${masked}\n`),
    ...readLate,
  ]);
  assert.equal(project.read("a.yml"), `key: ${early}\n`);
  assert.ok(off.result.includes(late));
  assert.equal(off.tools.recall, undefined);
  assert.doesNotMatch(off.text, /\/discern off|Off for this/);
  assertNeverSent(early, pasted);

  assert.match((await project.turn("another conversation", readLate)).result, placeholder);
  await session.api("POST", "/command", { name: "discern", text: "on" });
  assert.ok(!(await session.turn("again", readLate)).text.includes(late));
});

test("no secret is in anything that discern stored", () => {
  const folder = join(host.home, ".local/state/discern");
  const paths = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  const files = paths.filter((path) => statSync(path).isFile());
  assert.ok(files.length > 0);
  for (const file of files) assert.doesNotMatch(readFileSync(file, "latin1"), /ghp_\w{36}|v9!Qe/);
});
