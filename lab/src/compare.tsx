import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call, exportRuns, useTask } from "./api";
import { answer, count, dollars, duration, listAnswers } from "./format";
import type { Comparison, Metrics, RunSummary } from "./types";
import { Address, Problem, Table } from "./widgets";

const MEASURES: [keyof Metrics, string, (value: number) => string][] = [
  ["results", "Results", count],
  ["chars", "Characters", count],
  ["searchTokens", "Search tokens (estimated)", count],
  ["judgeTokens", "Judge tokens", count],
  ["cost", "Cost", dollars],
  ["ms", "Time", duration],
];

function Tables({ runs, urls }: Comparison): JSX.Element {
  const names = runs.map(({ name }) => name);
  const totals = MEASURES.map(([key, title, format]) => [
    title,
    ...runs.map(({ totals, deltas: { [key]: delta } }) => (
      <>
        {format(totals[key])}{" "}
        {delta !== 0 && (
          <span class={delta < 0 ? "tag less" : "tag"}>
            {delta < 0 ? "−" : "+"}
            {format(Math.abs(delta))}
          </span>
        )}
      </>
    )),
  ]);
  const overlaps = runs.slice(1).map(({ overlap }) => overlap);
  return (
    <>
      {new Set(runs.map(({ query }) => query)).size > 1 && (
        <p class="notice">These runs ask different questions.</p>
      )}
      <section class="card">
        <h3>Against the baseline</h3>
        <Table
          name="Totals"
          head={["Measure", ...names]}
          rows={[
            ...totals,
            [
              "URLs shared / unique / missing",
              "baseline",
              ...overlaps.map(
                ({ shared, unique, missing }) => `${shared} / ${unique} / ${missing}`,
              ),
            ],
            ["Overlap (Jaccard)", "baseline", ...overlaps.map(({ jaccard }) => answer(jaccard))],
          ]}
        />
      </section>
      <section class="card">
        <h3>Rank of each URL</h3>
        <Table
          name="Ranks"
          head={["Result", ...names]}
          rows={urls.map(({ url, title, cells }) => [
            <>
              {title}
              <br />
              <Address url={url} />
            </>,
            ...cells.map((cell) =>
              cell ? (
                <>
                  <span class="rank">{cell.rank}</span> <small>{listAnswers(cell.answers)}</small>
                </>
              ) : (
                "–"
              ),
            ),
          ])}
        />
      </section>
    </>
  );
}

export function Compare({ runs }: { runs: RunSummary[] }): JSX.Element {
  const [baseline, setBaseline] = useState("");
  const [comparison, setComparison] = useState<Comparison>();
  const task = useTask();
  const ids = runs
    .map(({ id }) => id)
    .sort((a, b) => Number(b === baseline) - Number(a === baseline));
  useEffect(() => {
    let wanted = ids.length > 1;
    if (wanted)
      task.run(() =>
        call<Comparison>("lab_compare", { ids }).then((reply) => wanted && setComparison(reply)),
      );
    return () => {
      wanted = false;
    };
  }, [ids.join()]);
  if (ids.length < 2) return <p class="notice">Tick two or more runs to compare them.</p>;
  return (
    <>
      <div class="title">
        <h2>Compare</h2>
        <div class="row">
          <label for="baseline">Baseline</label>
          <select
            id="baseline"
            value={ids[0]}
            onChange={(event) => setBaseline(event.currentTarget.value)}
          >
            {runs.map(({ id, name }) => (
              <option value={id}>{name}</option>
            ))}
          </select>
          {["json", "csv"].map((format) => (
            <button type="button" onClick={() => task.run(() => exportRuns(ids, format))}>
              Export {format.toUpperCase()}
            </button>
          ))}
        </div>
      </div>
      <Problem text={task.error} />
      {comparison && <Tables {...comparison} />}
    </>
  );
}
