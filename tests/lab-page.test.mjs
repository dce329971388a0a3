import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { sandbox } from "./support/discern.mjs";
import { launchChromium, startLab } from "./support/lab.mjs";
import { loopback } from "./support/loopback.mjs";
import { MOCK_KEY, systemOne } from "./support/system-one.mjs";

let browser;
before(async () => {
  browser = await launchChromium();
});
after(() => browser.close());

async function visit(t, box) {
  const lab = await startLab(box);
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", ({ message }) => faults.push(message));
  page.on(
    "request",
    (request) => request.url().startsWith(lab.origin) || faults.push(request.url()),
  );
  t.after(() => page.close());
  await page.goto(lab.url);
  const button = (name) => page.getByRole("button", { name, exact: typeof name === "string" });
  const heading = (name) =>
    page.getByRole("heading", { name: new RegExp(`^${name}( a specimen.*)?$`) }).waitFor();
  async function saved(name) {
    const [download] = await Promise.all([page.waitForEvent("download"), button(name).click()]);
    return readFileSync(await download.path(), "utf8");
  }
  await heading("Retry limit");
  return { ...lab, page, faults, button, heading, saved };
}

test("build a run, branch it, compare, evaluate, export and reload", async (t) => {
  const { page, origin, faults, button, heading, saved } = await visit(t, sandbox(t));
  assert.equal(page.url(), `${origin}/`);
  const question = "How long does a job stay in the dead-letter queue?";
  await button("New run").click();
  await page.getByLabel("Question", { exact: true }).fill(question);
  await page.getByLabel("Provider", { exact: true }).selectOption("sample");
  await page.getByLabel("as configured").uncheck();
  await button("Run").click();
  for (const stage of ["dedupe", "gate", "trim"]) {
    await button(`+ ${stage}`).click();
    await button("Run stage").click();
    await page.getByRole("dialog").waitFor({ state: "detached" });
  }
  assert.match((await page.locator(".text .kept").allTextContents()).join(), /fourteen days/);

  await button("Branch with another trim").click();
  await page.getByLabel("Name of the branch").fill("Tight");
  await page.getByLabel("Budget").fill("40");
  await button("Run stage").click();
  await heading("Tight");
  await button("Use this pipeline").click();
  assert.equal(JSON.parse(await saved("Download")).gate.budget, 40);
  await page.keyboard.press("Escape");

  for (const name of [question, "Tight"]) await page.getByLabel(`Select ${name}`).check();
  await button("Compare").click();
  assert.match(await page.getByRole("row", { name: "Characters" }).textContent(), /−\d/);
  assert.match(await saved("Export CSV"), /"Tight",.*dead-letters/);
  const exported = await saved("Export JSON");

  await button("Evaluate").click();
  const upload = (label, name, text) =>
    page
      .getByLabel(label)
      .setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
  await upload("Choose questions", "bad.csv", "question,answer\nq,");
  assert.match(await page.getByRole("alert").textContent(), /^bad\.csv: line 2/);
  await upload("Choose questions", "q.csv", `question;answer\n${question};fourteen days`);
  await button("Start").click();
  await button("1 of 1").click();
  assert.equal(await button("0 of 1").count(), 1);
  assert.match(await page.getByLabel("Misses").textContent(), /cut by trim.*fourteen days/s);
  assert.equal(await page.locator(".plot .point").count(), 2);

  await upload("Import", "runs.json", exported);
  await page.getByLabel("Select Tight").nth(1).waitFor();
  await page.reload();
  await heading("Tight");
  assert.equal(await page.getByRole("checkbox").count(), 5);
  await button("Reference").click();
  await page.getByRole("row", { name: /minContainment.*0\.8/ }).waitFor();
  assert.deepEqual(faults, []);
  assert.ok((await (await fetch(`${origin}/main.js`)).text()).length < 280_000);
});

test("the keyboard alone moves the threshold, trims, renames and deletes", async (t) => {
  const { page, faults, button, heading } = await visit(t, sandbox(t));
  async function reach(control, ...keys) {
    for (let tabs = 0; !(await control.evaluate((node) => node.matches(":focus"))); tabs++) {
      assert.ok(tabs < 60, "it cannot be reached with Tab");
      await page.keyboard.press("Tab");
    }
    for (const key of keys) await page.keyboard.press(key);
  }
  await reach(page.getByRole("slider"), "Home");
  const all = await page.locator(".text .kept").count();
  await page.keyboard.press("End");
  assert.ok((await page.locator(".text .kept").count()) < all);
  await reach(button("Trim at 1.00"), "Enter");
  await heading("Retry limit, trim 1");
  await reach(button("Rename"), "Enter");
  await page.getByRole("dialog").waitFor();
  await reach(page.getByLabel("Name", { exact: true }), "ControlOrMeta+a", "x", "Enter");
  await heading("x");
  await reach(button("Delete"), "Enter");
  await reach(button("Delete for good"), "Enter");
  await heading("Retry limit");
  assert.deepEqual(faults, []);
});

test("outside text stays text, a failed stage can be put right, and a key stays out", async (t) => {
  const value = [{ url: "mailto:a@example.com", name: "<b>Bold</b>", text: "<i>Slanted</i> text" }];
  const service = await loopback(t, () => ({ json: { code: 200, data: { webPages: { value } } } }));
  const judge = await systemOne(t);
  const config = {
    search: { endpoint: service.url, apiKey: "test-key" },
    judge: { provider: "custom", endpoint: judge.endpoint },
  };
  const { page, call, faults, button } = await visit(t, sandbox(t, { config, models: false }));
  await call("lab_run", { query: "text", steps: [{ stage: "search" }, { stage: "jev" }] });
  await page.reload();
  await button(/^text/).click();
  assert.match(await page.getByRole("alert").textContent(), /needs a question/);
  assert.match(await page.getByRole("article").textContent(), /<b>Bold<\/b>.*<i>Slanted/);
  assert.equal(await page.locator("main b, main i, main a").count(), 0);

  await button("Keys").click();
  await button(/^Download it \(\d+ MB/).waitFor();
  await page.getByLabel("Key for custom").fill(MOCK_KEY);
  await button("Save and test").click();
  await page.getByText("works", { exact: true }).waitFor();
  const held = await page.evaluate(() =>
    JSON.stringify([
      localStorage,
      sessionStorage,
      [...document.querySelectorAll("input")].map((input) => input.value),
    ]),
  );
  assert.ok(!held.includes(MOCK_KEY));

  await button("Pipeline").click();
  await button("Change and retry").click();
  await button("+ source-type").click();
  await button("Run stage").click();
  await page.getByText("source-type official").waitFor();
  assert.deepEqual(faults, []);
});
