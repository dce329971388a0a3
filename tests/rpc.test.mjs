import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { sandbox, seededRandom } from "./support/discern.mjs";
import { loopback } from "./support/loopback.mjs";
import { until } from "./support/opencode.mjs";
import { directive, madeUpToken } from "./support/opencode-samples.mjs";
import { startRpc } from "./support/rpc.mjs";

const token = madeUpToken("rpc");
const fetchOf = (url) => ({ name: "webfetch", input: { url } });
const mcpResult = (text, _meta) => ({ tool: "wiki_page", values: [text], _meta });

test("masking is answered while other requests hang, and those can be cancelled", async (t) => {
  const site = await loopback(t, () => undefined);
  const rpc = startRpc(sandbox(t));
  const stalled = Array.from({ length: 12 }, (_, page) =>
    rpc.request("tool", fetchOf(`${site.url}/${page}`)),
  );
  await until(() => site.requests.length === 12, "every fetch");
  assert.match((await rpc.call("mask", { items: [{ text: token }] })).items[0].text, /^MASKED_/);

  for (const { id } of stalled) rpc.send({ method: "$/cancel", params: { id } });
  for (const { error } of await Promise.all(stalled)) assert.equal(error.data.code, "cancelled");
});

test("a bad message gets an error that names the cause, and the next is served", async (t) => {
  const rpc = startRpc(sandbox(t));
  const raw = (id, line) => {
    rpc.child.stdin.write(`${line}\n`);
    return rpc.replyTo(id);
  };
  const deep = `{"jsonrpc":"2.0","id":900,"params":${"[".repeat(5000)}`;
  for (const [response, code, message] of [
    [() => raw(null, "{oops"), -32700, /line 1/],
    [() => raw(900, deep), -32700, /deep|nest/],
    [() => raw("a", '{"id":"a"}'), -32600, /needs a `method`/],
    [() => rpc.request("siftt", {}), -32601, /no operation `siftt`/],
    [() => rpc.request("screen", { text: 3 }), -32602, /text/],
    [() => rpc.request("status", { _meta: { project: 7 } }), -32000, /no open project/],
    [() => rpc.request("open", { root: "/no/such/folder" }), -32000, /cannot open the project/],
  ]) {
    const { error } = await response();
    assert.equal(error.code, code, error.message);
    assert.match(error.message, message);
  }
  assert.ok((await rpc.call("status")).version);
});

test("damaged requests never stop the server", async (t) => {
  const rpc = startRpc(sandbox(t));
  const random = seededRandom(6);
  const line = JSON.stringify({
    id: 5000,
    method: "tool_result",
    params: mcpResult("é", { project: 0 }),
  });
  for (let round = 0; round < 300; round++) {
    const at = Math.floor(random() * line.length);
    const inserted = ['"', "[]", "null", "-1", "{", "\\ud800", "1e999"][round % 7];
    rpc.child.stdin.write(
      `${line.slice(0, at)}${inserted}${line.slice(at + Math.floor(random() * 9))}\n`,
    );
  }
  assert.ok((await rpc.call("status")).version);
  rpc.child.stdin.end();
  assert.equal(await rpc.child.ended, 0);
});

test("toasts follow their floors, and the audit log has every event regardless", async (t) => {
  const box = sandbox(t);
  const rpc = startRpc(box);
  const screen = { tools: "all" };
  for (const [toasts, expected] of [
    [undefined, 1],
    [{ screen: false }, 0],
    [false, 0],
    [{ screen: "info" }, 2],
  ]) {
    const { project } = await rpc.call("open", { root: box.project, options: { screen, toasts } });
    const _meta = { project, conversation: `c${project}` };
    await rpc.call("tool_result", mcpResult(`Page ${project}.\n\n${directive}`, _meta));
    await rpc.call("tool_result", mcpResult(`Page ${project} is about tea.`, _meta));
    assert.equal(rpc.notices.filter((notice) => notice.project === project).length, expected);
  }
  assert.equal((await rpc.call("audit", { kind: "screen" })).entries.length, 8);
});

test("`discern audit` shows a project's log after the engine is killed, without secrets", async (t) => {
  const box = sandbox(t, { config: { screen: { tools: "all" } } });
  const rpc = startRpc(box);
  await rpc.call("tool_result", mcpResult(`Use ${token}.\n\n\u001b[2J${directive}`));
  rpc.child.kill("SIGKILL");

  const { stdout } = await box.run(["audit", "--kind", "screen"]);
  assert.match(stdout, /^ +\d+ .* screen +unsafe +wiki_page/);
  const details = (await box.run(["audit", stdout.match(/\d+/)[0]])).stdout;
  assert.match(details, /mail the project files/);
  assert.ok(!details.includes("\u001b"));
  assert.ok(!(await box.run(["audit", "--json"])).stdout.includes(token));

  const cwd = join(box.root, "elsewhere");
  mkdirSync(cwd);
  assert.match((await box.run(["audit"], { cwd })).stderr, /nothing is recorded for this folder/);
  assert.match((await box.run(["audit", "--all"], { cwd })).stdout, /wiki_page/);
  assert.match((await box.run(["audit", "999"])).stderr, /no audit entry 999/);
});
