import type { JSX } from "preact";
import { label } from "./format";
import type { Question, Reference } from "./types";

type Kind = "checks" | "questions";

function writeCriteria({ criteria = [] }: Question): string {
  if (Array.isArray(criteria)) return criteria.join("\n");
  return Object.entries(criteria)
    .map(([key, text]) => (text ? `${key}: ${text}` : key))
    .join("\n");
}

function readCriteria(type: string | undefined, text: string): Question["criteria"] {
  const lines = text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  if (lines.length === 0) return undefined;
  if (type === "score") return lines;
  return Object.fromEntries(
    lines.map((line) => {
      const [key = "", ...rest] = line.split(":");
      return [key.trim(), rest.join(":").trim() || null];
    }),
  );
}

const CRITERIA_HELP: Record<string, string> = {
  noul: "Optional: “true: …” and “false: …”",
  score: "A level a line, lowest first",
  choice: "An option a line, as “key: description”",
};

interface EntryProps {
  judge: string;
  kind: Kind;
  entry: Question;
  onChange(entry?: Question): void;
}

function Entry({ judge, kind, entry, onChange }: EntryProps): JSX.Element {
  const set = (fields: Partial<Question>): void => onChange({ ...entry, ...fields });
  function setBound(end: string, text: string): void {
    const bounds = { ...entry.thresholds?.[judge], [end]: text ? Number(text) : undefined };
    set({ thresholds: { ...entry.thresholds, [judge]: bounds } });
  }
  const isCheck = kind === "checks";
  const scopes = new Set([entry.scope ?? "result", "result", isCheck ? "query" : "set"]);
  const type = entry.type ?? "noul";
  return (
    <div class="entry">
      <div class="row">
        <input
          aria-label="Id"
          required
          value={entry.id}
          onInput={(event) => set({ id: event.currentTarget.value })}
        />
        <select
          aria-label="Type"
          value={type}
          onChange={({ currentTarget: { value } }) =>
            set({
              type: value,
              criteria: value === "noul" ? undefined : readCriteria(value, writeCriteria(entry)),
            })
          }
        >
          {["noul", "score", ...(isCheck ? [] : ["choice"])].map((name) => (
            <option>{name}</option>
          ))}
        </select>
        <select
          aria-label="Asked of"
          value={entry.scope ?? "result"}
          onChange={(event) => set({ scope: event.currentTarget.value })}
        >
          {[...scopes].sort().map((scope) => (
            <option value={scope}>per {scope}</option>
          ))}
        </select>
        {isCheck &&
          (["min", "max"] as const).map((end) => (
            <input
              type="number"
              aria-label={end}
              placeholder={end}
              min={0}
              max={1}
              step="any"
              value={entry.thresholds?.[judge]?.[end] ?? ""}
              onChange={({ currentTarget: { value } }) => setBound(end, value)}
            />
          ))}
        <button type="button" class="quiet" onClick={() => onChange()}>
          Remove
        </button>
      </div>
      <input
        aria-label="Instructions"
        value={entry.instructions ?? ""}
        onInput={(event) => set({ instructions: event.currentTarget.value || undefined })}
      />
      <textarea
        aria-label="Criteria"
        rows={type === "noul" ? 1 : 4}
        placeholder={CRITERIA_HELP[type]}
        value={writeCriteria(entry)}
        onChange={(event) => set({ criteria: readCriteria(type, event.currentTarget.value) })}
      />
    </div>
  );
}

interface Props {
  /** Whose bounds are shown: "local" or "hosted". */
  judge: string;
  kind: Kind;
  help?: string;
  reference: Reference;
  entries: Question[];
  onChange(entries: Question[]): void;
}

/** Edits the gate's checks, or the questions of a jev stage. */
export function Questions({ judge, kind, help, reference, entries, onChange }: Props): JSX.Element {
  const builtIn = reference.checks.map(
    ({ id, scope, type, instructions, criteria, thresholds }) => ({
      id,
      scope,
      type,
      instructions,
      criteria,
      thresholds,
    }),
  );
  const own = {
    id: `own-${entries.length + 1}`,
    scope: "result",
    instructions: "Is `results.<key>` …?",
  };
  const offered = new Map<string, Question>(
    [...(kind === "checks" ? builtIn : []), ...reference.presets[kind]].map((each) => [
      each.id,
      each,
    ]),
  );
  for (const { id } of entries) offered.delete(id);
  return (
    <fieldset>
      <legend>{label(kind)}</legend>
      <small>{help}</small>
      {entries.map((entry, place) => (
        <Entry
          judge={judge}
          kind={kind}
          entry={entry}
          onChange={(changed) =>
            onChange(entries.toSpliced(place, 1, ...(changed ? [changed] : [])))
          }
        />
      ))}
      <div class="row">
        {[...offered.values(), own].map((preset) => (
          <button
            type="button"
            key={preset.id}
            title={preset.instructions}
            onClick={() => onChange([...entries, preset])}
          >
            + {preset === own ? "your own" : preset.id}
          </button>
        ))}
      </div>
    </fieldset>
  );
}
