// The time that discern adds to a model step when the history holds 400 KB of source code.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { repository } from "../../tests/support/discern.mjs";
import { callTool, startOpenCode, writeFiles } from "../../tests/support/opencode.mjs";
import { madeUpToken } from "../../tests/support/opencode-samples.mjs";

const historyFiles = 20;
const rounds = 6;
const stepsARound = 10;

const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];
const p95 = (values) => [...values].sort((a, b) => a - b)[Math.floor(values.length * 0.95)];
const show = (name, ms) => console.log(`${name.padEnd(58)}${ms.toFixed(2).padStart(8)} ms`);

/** Twenty files of 20 KB for the history, each with a secret, then one of 4 KB for each step. */
function sampleFiles() {
  const folder = join(repository, "src");
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".cc"));
  let source = names
    .sort()
    .map((name) => readFileSync(join(folder, name), "utf8"))
    .join("");
  const files = {};
  for (let index = 0; index < historyFiles + rounds * stepsARound; index++) {
    const size = index < historyFiles ? 20_000 : 4000;
    files[`${index}.txt`] = `token: ${madeUpToken(`${index}`)}\n${source.slice(0, size)}`;
    source = source.slice(size);
  }
  return files;
}

/** Two plugins that run just before and just after discern's hooks, and log the time between. */
function stopwatches(home) {
  const plugin = (id, action) => `import { appendFileSync } from "node:fs";
    export default { id: "${id}", async setup(host) {
      for (const [domain, name] of [["session", "context"], ["tool", "execute.before"], ["tool", "execute.after"]])
        await host[domain].hook(name, () => { ${action} });
    } };`;
  const log = `appendFileSync("${home}/times", (performance.now() - globalThis.started) + "\\n")`;
  writeFiles(home, {
    "start/index.js": plugin("start", "globalThis.started = performance.now()"),
    "stop/index.js": plugin("stop", log),
  });
  return [`${home}/start`, repository, `${home}/stop`];
}

/** Reads one file a step, and gives the time from each model request to the next. */
async function readFiles(session, first, count) {
  const arrivals = [];
  const steps = Array.from({ length: count + 1 }, (_, step) => () => {
    arrivals.push(performance.now());
    return step < count ? callTool("read", { path: `${first + step}.txt` }) : "done";
  });
  await session.turn("read", steps);
  return arrivals.slice(1).map((time, step) => time - arrivals[step]);
}

const host = await startOpenCode();
try {
  const files = sampleFiles();
  const hookTimes = () => readFileSync(`${host.home}/times`, "utf8").trim().split("\n").map(Number);
  const plugins = { with: stopwatches(host.home), without: [] };
  const sessions = {};
  const steps = { with: [], without: [] };
  for (const name of ["with", "without"]) {
    const project = host.project({ files, plugin: null, config: { plugins: plugins[name] } });
    sessions[name] = await project.session();
    await readFiles(sessions[name], 0, historyFiles);
  }
  const historyKb = sessions.with.requests.at(-1).text.length / 1000;

  const inHooks = [];
  for (let round = 0; round < rounds; round++) {
    for (const name of ["with", "without"]) {
      steps[name].push(
        ...(await readFiles(sessions[name], historyFiles + round * stepsARound, stepsARound)),
      );
    }
    const times = hookTimes().slice(-3 * stepsARound);
    while (times.length > 0) inHooks.push(times.splice(0, 3).reduce((sum, ms) => sum + ms));
  }

  const { id } = await sessions.with.api("POST", "/fork", {});
  await sessions.with.project.resume(id).turn("hello");

  console.log(
    `History of ${historyKb.toFixed(0)} KB and growing; each step reads 4 KB with a new secret.`,
  );
  show("in discern's hooks, per step (median)", median(inHooks));
  show("in discern's hooks, per step (95th percentile)", p95(inHooks));
  show("first step of a resumed conversation, all of it masked anew", hookTimes().at(-1));
  show("whole step with discern (median)", median(steps.with));
  show("whole step without (median)", median(steps.without));
} finally {
  await host.close();
}
