// Times the lab's page in headless Chromium on a run of 50 full pages. Prints JSON for lab.py.

import { sandbox, seededRandom } from "../tests/support/discern.mjs";
import { launchChromium, startLab } from "../tests/support/lab.mjs";

const PAGES = 50;
const PAGE_CHARS = 100_000;
const WORDS = "queue job retry limit worker wait disk port log clock the a of is when after".split(
  " ",
);

const cleanups = [];
const box = sandbox({ after: (cleanup) => cleanups.push(cleanup) });
const random = seededRandom(1);
const word = () => WORDS[Math.floor(random() * WORDS.length)];
for (let number = 0; number < PAGES; number++) {
  let text = `# Page ${number}`;
  while (text.length < PAGE_CHARS) text += `\n\nThe ${Array.from({ length: 45 }, word).join(" ")}.`;
  box.write(`${number}.md`, text);
}

/** In the page: milliseconds from each action until the frame after it has been painted. */
async function timeActions() {
  async function time(action) {
    const start = performance.now();
    action();
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
  }
  const times = { "move the threshold": [], "open a page": [], "show another stage": [] };
  for (let round = 1; round < 20; round++) {
    const slider = document.querySelector("#threshold");
    slider.value = round % 2 ? 0 : 1 - round / 20;
    times["move the threshold"].push(await time(() => slider.dispatchEvent(new Event("input"))));
    const results = document.querySelectorAll(".results li button");
    times["open a page"].push(await time(() => results[round].click()));
    const stages = document.querySelectorAll(".funnel button");
    times["show another stage"].push(await time(() => stages[2 - (round % 2)].click()));
  }
  return times;
}

const browser = await launchChromium();
try {
  const lab = await startLab(box);
  const steps = [
    { stage: "search", provider: "folder", count: PAGES, maxCharacters: PAGE_CHARS },
    { stage: "gate", mode: "observe" },
    { stage: "trim", mode: "dry-run" },
  ];
  const run = await lab.call("lab_run", { query: "What is the retry limit of a job?", steps });
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const start = performance.now();
  await page.goto(lab.url);
  await page.locator(".passage").first().waitFor();
  const times = { "load the page and the run": [performance.now() - start] };
  Object.assign(times, await page.evaluate(timeActions));
  let bundle = 0;
  for (const path of ["/", "/main.js", "/main.css"]) {
    bundle += (await (await fetch(lab.origin + path)).arrayBuffer()).byteLength;
  }
  console.log(JSON.stringify({ ...run.steps.at(-1).metrics, bundle, times }));
} finally {
  await browser.close();
  for (const cleanup of cleanups) await cleanup();
}
