import type { JSX } from "preact";
import { count, plural } from "./format";
import type { RunSummary } from "./types";
import { FileButton } from "./widgets";

interface Props {
  runs: RunSummary[];
  current?: string;
  ticked: string[];
  onTick(ids: string[]): void;
  /** Without an id, the form for a new run. */
  onOpen(id?: string): void;
  onImport(file: File): void;
}

export function RunList({ runs, current, ticked, onTick, onOpen, onImport }: Props): JSX.Element {
  const toggle = (id: string): void =>
    onTick(ticked.includes(id) ? ticked.filter((other) => other !== id) : [...ticked, id]);
  return (
    <aside aria-label="Runs">
      <div class="row">
        <button type="button" class="primary" onClick={() => onOpen()}>
          New run
        </button>
        <FileButton text="Import" onFile={onImport} />
      </div>
      <ul>
        {runs.map(({ id, name, specimen, steps, totals }) => (
          <li key={id} class={id === current ? "current" : ""}>
            <input
              type="checkbox"
              aria-label={`Select ${name}`}
              checked={ticked.includes(id)}
              onChange={() => toggle(id)}
            />
            <button type="button" aria-current={id === current} onClick={() => onOpen(id)}>
              <strong>
                {name} {specimen && <span class="tag">specimen</span>}
              </strong>
              <small>{steps.map(({ stage }) => stage).join(" › ")}</small>
              <small>
                {plural(totals.results, "result")} · {count(totals.chars)} chars
              </small>
            </button>
          </li>
        ))}
      </ul>
      {runs.length > 0 && <small>Tick runs to compare or evaluate them.</small>}
    </aside>
  );
}
