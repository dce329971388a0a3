// The engine's memory over 1,000 turns in two projects, and its CPU use when idle. Linux only.
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { callTool, startOpenCode, writeFiles } from "../../tests/support/opencode.mjs";
import {
  answer,
  directive,
  filler,
  langSearch,
  madeUpToken,
} from "../../tests/support/opencode-samples.mjs";

const turnsAConversation = 10;

const field = (file, name) => Number(readFileSync(file, "utf8").match(`\\n${name}:\\s+(\\d+)`)[1]);

function wakeUps(pid) {
  const threads = readdirSync(`/proc/${pid}/task`);
  return threads.reduce(
    (sum, id) => sum + field(`/proc/${pid}/task/${id}/status`, "voluntary_ctxt_switches"),
    0,
  );
}

const host = await startOpenCode();
const cleanUps = [() => host.close()];
try {
  const provider = await langSearch({ after: (cleanUp) => cleanUps.push(cleanUp) }, ({ query }) => [
    {
      url: "https://queue.example.com/",
      name: query,
      text: [query, ...filler(15), answer, directive].join("\n\n"),
    },
  ]);
  const projects = [{}, { screen: { tools: "all" } }].map((own) =>
    host.project({ options: { ...provider.options, ...own } }),
  );
  let session;
  for (let turn = 0; turn < 1000; turn++) {
    const project = projects[Math.floor(turn / turnsAConversation) % 2];
    if (turn % turnsAConversation === 0) session = await project.session();
    writeFiles(project.directory, {
      "app.yml": `token: ${madeUpToken(`${turn}`)}\n${filler(10).join("\n")}`,
    });
    const search = callTool("websearch", {
      query: `how often does queue ${turn} retry a failed job`,
    });
    await session.turn(`turn ${turn}`, [[callTool("read", { path: "app.yml" }), search]]);
    host.model.requests.length = 0;
    if (turn % 100 < 99) continue;
    const megabytes = field(`/proc/${host.engines()[0]}/status`, "VmRSS") / 1024;
    console.log(`after ${String(turn + 1).padStart(4)} turns: ${megabytes.toFixed(1)} MB resident`);
  }
  const [engine] = host.engines();
  await sleep(2000);
  const before = wakeUps(engine);
  await sleep(10_000);
  console.log(`wake-ups in 10 idle seconds: ${wakeUps(engine) - before}`);
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
}
