import "./styles/base.css";
import "./styles/run.css";
import "./styles/views.css";
import { type JSX, render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call, callWithFile, takeToken, useTask } from "./api";
import { Compare } from "./compare";
import { Evaluate } from "./evaluate";
import { Keys } from "./keys";
import { NewRun } from "./new-run";
import { ReferenceView } from "./reference";
import { RunList } from "./run-list";
import { RunView } from "./run-view";
import type { Reference, Run, RunSummary } from "./types";
import { Problem } from "./widgets";

const TABS = ["Pipeline", "Compare", "Evaluate", "Keys", "Reference"];

type Listed = { runs: RunSummary[] };

function App(): JSX.Element {
  const [reference, setReference] = useState<Reference>();
  const [runs, setRuns] = useState<RunSummary[]>([]);
  const [run, setRun] = useState<Run>();
  const [ticked, setTicked] = useState<string[]>([]);
  const [tab, setTab] = useState("Pipeline");
  const task = useTask();

  function show(shown?: Run): void {
    sessionStorage.setItem("run", shown?.id ?? "");
    setRun(shown);
  }
  const open = async (id?: string): Promise<void> =>
    show(id ? await call<Run>("lab_get", { id }) : undefined);

  async function adopt({ runs: listed }: Listed, wanted?: string | null): Promise<void> {
    setRuns(listed);
    await open((listed.find(({ id }) => id === wanted) ?? listed[0])?.id);
  }

  async function execute(request: object): Promise<void> {
    const made = await call<Run>("lab_run", request);
    setRuns((await call<Listed>("lab_list")).runs);
    show(made);
  }

  useEffect(() => {
    task.run(async () => {
      await adopt(await call("lab_list"), sessionStorage.getItem("run"));
      setReference(await call<Reference>("lab_reference"));
    });
  }, []);

  const chosen = ticked.flatMap((id) => runs.filter((each) => each.id === id));
  const visit = (work: () => Promise<void>): Promise<void> =>
    task.run(() => work().then(() => setTab("Pipeline")));

  return (
    <>
      <header>
        <h1>
          discern <span>lab</span>
        </h1>
        <nav aria-label="Views">
          {TABS.map((name) => (
            <button type="button" aria-current={name === tab} onClick={() => setTab(name)}>
              {name}
            </button>
          ))}
        </nav>
      </header>
      <RunList
        runs={runs}
        current={run?.id}
        ticked={ticked}
        onTick={setTicked}
        onOpen={(id) => visit(() => open(id))}
        onImport={(file) => visit(async () => adopt(await callWithFile("lab_import", file)))}
      />
      <main aria-busy={task.busy}>
        <Problem text={task.error} />
        {reference && (
          <>
            {tab === "Pipeline" && !run && <NewRun reference={reference} execute={execute} />}
            {tab === "Pipeline" && run && (
              <RunView
                key={run.id}
                run={run}
                reference={reference}
                execute={execute}
                change={async (operation, request) => adopt(await call(operation, request), run.id)}
              />
            )}
            {tab === "Compare" && <Compare runs={chosen} />}
            <div hidden={tab !== "Evaluate"}>
              <Evaluate
                runs={chosen.length > 0 ? chosen : runs.filter(({ id }) => id === run?.id)}
                reference={reference}
              />
            </div>
            {tab === "Keys" && (
              <Keys
                providers={reference.providers}
                reload={() => call<Reference>("lab_reference").then(setReference)}
              />
            )}
            {tab === "Reference" && <ReferenceView reference={reference} />}
          </>
        )}
      </main>
    </>
  );
}

takeToken();
// A restarted lab's address differs only in its fragment, so the browser does not load it afresh.
addEventListener("hashchange", () => takeToken() && location.reload());
render(<App />, document.body);
