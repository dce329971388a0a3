import type { JSX } from "preact";
import { count, duration, plural } from "./format";
import type { Step } from "./types";

interface Props {
  steps: Step[];
  selected: number;
  onSelect(place: number): void;
}

function noteOf({ params, failed, records = [] }: Step): string {
  const notes = records
    .filter(({ name }) => name !== "rank")
    .map(({ name, note }) => (name === params.stage ? note : `${name}: ${note}`));
  return failed ?? `${params.mode === "dry-run" ? "dry run: " : ""}${notes.join(" · ")}`;
}

/** The text left after each stage, over the shadow of what went in. */
export function Funnel({ steps, selected, onSelect }: Props): JSX.Element {
  const widest = Math.max(1, ...steps.map(({ metrics }) => metrics?.chars ?? 0));
  const width = (step?: Step): { width: string } => ({
    width: `${(100 * (step?.metrics?.chars ?? 0)) / widest}%`,
  });
  return (
    <ol class="funnel" aria-label="Stages">
      {steps.map((step, place) => (
        <li>
          <button
            type="button"
            class={step.failed ? "failed" : ""}
            aria-current={place === selected}
            onClick={() => onSelect(place)}
          >
            <strong>{step.params.stage}</strong>
            <span class="bar">
              <span class="before" style={width(steps[place - 1])} />
              <span style={width(step)} />
            </span>
            <span class="amount">
              {step.metrics
                ? `${plural(step.metrics.results, "result")} · ${count(step.metrics.chars)} chars`
                : "failed"}
            </span>
            <small class="note" title={noteOf(step)}>
              {noteOf(step)}
            </small>
            <small class="time">{step.metrics && duration(step.metrics.ms)}</small>
          </button>
        </li>
      ))}
    </ol>
  );
}
