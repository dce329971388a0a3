import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { call, callWithFile, download, useTask } from "./api";
import { dollars, duration, percent, plural } from "./format";
import { Plot } from "./plot";
import type { Outcome, Reference, Report, RunSummary, Share } from "./types";
import { Address, FileButton, Problem, Table } from "./widgets";

const FATES: Record<string, string> = {
  "not-found": "never in the results",
  dropped: "its result was dropped",
  cut: "cut by trim",
  removed: "removed as unsafe",
  failed: "a stage failed",
};

const missesOf = ({ outcomes }: Report): Outcome[] =>
  outcomes.filter(({ fate }) => fate !== "kept");

function Interval({ value, low, high }: Share): JSX.Element {
  return (
    <>
      <strong>{percent(value)}</strong>{" "}
      <small>
        {percent(low)}–{percent(high)}
      </small>
    </>
  );
}

function Misses({ report }: { report: Report }): JSX.Element {
  return (
    <section class="card" aria-label="Misses">
      <h3>Misses of {report.name}</h3>
      {missesOf(report).length === 0 && <p class="muted">Every answer survived.</p>}
      {missesOf(report).map(({ id, query, answers, fate, reason, url, passage, returned }) => (
        <details>
          <summary>
            {query} <span class="tag">{FATES[fate]}</span>
          </summary>
          <p>
            Expected “{answers.join("” or “")}” <small>({id})</small>
          </p>
          {reason && <p>Reason: {reason}</p>}
          {url && (
            <p>
              It was in <Address url={url} />
            </p>
          )}
          {passage && <blockquote>{passage}</blockquote>}
          {returned && (
            <>
              <p>Handed on instead:</p>
              <pre>{returned}</pre>
            </>
          )}
        </details>
      ))}
    </section>
  );
}

function Reports({ reports }: { reports: Report[] }): JSX.Element {
  const [opened, setOpened] = useState(-1);
  const report = reports[opened];
  return (
    <>
      <section class="card evaluation">
        <Plot reports={reports} />
        <div>
          <Table
            name="Evaluation"
            head={["Pipeline", "Answers kept", "Text kept", "Each", "Misses"]}
            rows={reports.map((each, place) => [
              <>
                <span class={`rank series-${place % 5}`}>{place + 1}</span> {each.name}
              </>,
              <Interval {...each.answersKept} />,
              <Interval {...each.textKept} />,
              <>
                {duration(each.medianMs)}{" "}
                {each.cost > 0 && <small>{dollars(each.cost / each.questions)}</small>}
              </>,
              <button
                type="button"
                aria-pressed={place === opened}
                onClick={() => setOpened(place)}
              >
                {missesOf(each).length} of {each.questions}
              </button>,
            ])}
          />
          <small>
            Up and to the left is better; the diagonal is cutting at random. Ranges are 95%
            intervals.
          </small>
        </div>
      </section>
      {report && <Misses report={report} />}
    </>
  );
}

interface Props {
  runs: RunSummary[];
  reference: Reference;
}

export function Evaluate({ runs, reference }: Props): JSX.Element {
  const [file, setFile] = useState<{ name: string; questions: object[] }>();
  const [reports, setReports] = useState<Report[]>([]);
  const [progress, setProgress] = useState<number>();
  const stopped = useRef(false);
  const task = useTask();

  const load = (chosen: File): Promise<void> =>
    task.run(async () => {
      setFile(undefined);
      const { questions } = await callWithFile<{ questions: object[] }>("eval_questions", chosen);
      setFile({ name: chosen.name, questions });
    });

  async function evaluate(questions: object[]): Promise<void> {
    stopped.current = false;
    setReports([]);
    for (const [place, { name, steps }] of runs.entries()) {
      const outcomes: Outcome[] = [];
      for (const question of questions) {
        if (stopped.current) break;
        setProgress((place + outcomes.length / questions.length) / runs.length);
        outcomes.push(await call<Outcome>("eval_question", { steps, question }));
      }
      if (outcomes.length === 0) return;
      const summary = await call<Report>("eval_summary", { outcomes });
      setReports((earlier) => [...earlier, { ...summary, name, outcomes }]);
    }
  }

  return (
    <>
      <div class="title">
        <div>
          <h2>Does the answer survive?</h2>
          <p class="muted">
            Runs each ticked pipeline over a file of questions: CSV with the columns{" "}
            <code>question</code> and <code>answer</code>, or JSON Lines of{" "}
            <code>{"{query, answers, results?}"}</code>.
          </p>
        </div>
      </div>
      <section class="card">
        <div class="row">
          <FileButton text="Choose questions" onFile={load} />
          <button
            type="button"
            onClick={() => load(new File([reference.sampleQuestions], "Sample site"))}
          >
            Use the sample’s
          </button>
          <span class="muted">
            {file && `${file.name}: ${plural(file.questions.length, "question")} × `}
            {plural(runs.length, "pipeline")}
          </span>
          <span class="push" />
          {progress !== undefined && (
            <>
              <progress aria-label="Evaluation" value={progress} />
              <button
                type="button"
                onClick={() => {
                  stopped.current = true;
                }}
              >
                Stop
              </button>
            </>
          )}
          {reports.length > 0 && !task.busy && (
            <button
              type="button"
              onClick={() =>
                download("discern-evaluation.json", JSON.stringify({ pipelines: reports }))
              }
            >
              Save results
            </button>
          )}
          <button
            type="button"
            class="primary"
            disabled={!file || runs.length === 0 || task.busy}
            onClick={() =>
              task.run(() => evaluate(file?.questions ?? []).finally(() => setProgress(undefined)))
            }
          >
            Start
          </button>
        </div>
        <Problem text={task.error} />
      </section>
      {reports.length > 0 && <Reports reports={reports} />}
    </>
  );
}
