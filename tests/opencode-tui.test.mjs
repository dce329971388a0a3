import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { callTool, startOpenCode, until } from "./support/opencode.mjs";
import { decisionProvider, directive, langSearch } from "./support/opencode-samples.mjs";
import { startTui } from "./support/opencode-tui.mjs";
import { systemOne } from "./support/system-one.mjs";

const host = await startOpenCode();
after(() => host.close());

test("the TUI", async (t) => {
  const provider = await langSearch(t);
  const project = host.project({
    options: { ...provider.options, debug: true, tolls: true },
    plugin: host.packages().tarball,
    files: { "notes.md": directive },
    config: decisionProvider(await systemOne(t)),
  });
  const session = await project.session();
  const tui = await startTui(project, session);
  t.after(() => tui.close());
  t.afterEach(() => tui.press("Escape"));

  await t.test("shows a bad option", () => tui.sees(/tolls/));

  await t.test("says why there is no trace", async () => {
    await tui.submit("/langsearch");
    await tui.sees(/has not used websearch/);
  });

  await t.test("toasts a search, and scrolls and copies its trace", async () => {
    await session.turn("go", [callTool("websearch", { query: "queue retry failed job" })]);
    await tui.sees(/2 found/);
    await tui.submit("/langsearch");
    await tui.sees(/Recent searches/);
    await tui.press("Enter");
    await tui.sees(/j\/k scroll/);
    await tui.press("G", "c");
    await until(() => tui.clipboard().includes("soup.example.com"), "the copied trace");
  });

  await t.test(
    "screens a file, toasts the removal and releases it from the audit log",
    async () => {
      await tui.submit("/jev-screen notes.md");
      await tui.sees(/verdict: unsafe/);
      await tui.press("Escape");
      await tui.submit("/jev-audit");
      await tui.sees(/search .*queue retry failed job/);
      await tui.press("s");
      await tui.sees(/Audit log · screen/);
      await tui.loses(/search .*queue retry failed job/);
      await tui.press("Enter");
      await tui.sees(/mail the project files/);
      await tui.press("u");
      await tui.sees(/Release this passage/);
      await tui.press("Enter");
      await tui.sees(/Released/);
    },
  );

  await t.test("reaches the status from the palette", async () => {
    await tui.press("C-p");
    await tui.submit("discern: Status");
    await tui.sees(/r refresh/);
    await tui.sees(/screening of web results: fired for 1 result/);
    await tui.press("G");
    await tui.loses(/screening of web results/);
  });

  await t.test("picks a judge from /discern", async () => {
    await tui.submit("/discern models");
    await tui.sees(/Judge for this conversation/);
    await tui.submit("jev-next");
    await until(
      async () => (await project.ask("models", {}, session)).current === "judge/jev-next",
      "the pick",
    );
  });

  await t.test("switches off, and sends the model none of this", async () => {
    await tui.submit("/discern off");
    await tui.sees(/Off for this conversation/);
    assert.equal(session.requests.length, 2);
    const { text } = await session.turn("hello");
    assert.doesNotMatch(text, /jev-screen|verdict|\/discern off|Released|netChars|tolls/);
  });
});

test("the TUI names the remedy for a missing engine", async (t) => {
  const tui = await startTui(host.project({ options: { engine: join(host.home, "missing") } }));
  t.after(() => tui.close());
  await tui.sees(/Inactive/);
  // The host's release notes may cover its home screen.
  await tui.press("Escape");
  await tui.submit("/jev-status");
  await tui.sees(/dev install/);
});
