import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { exportRuns, useTask } from "./api";
import { listAnswers } from "./format";
import { Funnel } from "./funnel";
import { Results } from "./results";
import { ConfigDialog, StageDialog } from "./run-dialogs";
import type { Params, Reference, Run } from "./types";
import { Dialog, onSubmitted, Problem } from "./widgets";

interface Props {
  run: Run;
  reference: Reference;
  execute(request: object): Promise<void>;
  change(operation: string, request: object): Promise<void>;
}

/** A stage to run after the first `keep` steps, followed by `rest`. */
interface Draft {
  params: Params;
  keep: number;
  rest: Params[];
  branch: boolean;
}

export function RunView({ run, reference, execute, change }: Props): JSX.Element {
  const [picked, setPicked] = useState<number>();
  const [draft, setDraft] = useState<Draft>();
  const [dialog, setDialog] = useState("");
  const task = useTask();
  const close = (): void => setDialog("");

  const { id, steps } = run;
  const all = steps.map(({ params }) => params);
  const failure = steps.findIndex(({ failed }) => failed);
  const succeeded = failure < 0 ? steps.length : failure;
  const place = picked ?? Math.min(succeeded, steps.length - 1);
  const step = steps[place];
  const through = Math.min(place + 1, succeeded);
  const set = steps[through - 1]?.set;
  const named = (suffix: string): string => `${run.name.slice(0, 150)}, ${suffix}`;

  const follow = (params: Params): Draft => ({
    params,
    keep: through,
    rest: [],
    branch: through < succeeded,
  });
  // A stage that failed is put right in place; any other is changed on a branch.
  const edit = (params: Params): Draft => ({
    params,
    keep: place,
    rest: all.slice(place + 1),
    branch: place < succeeded,
  });

  async function runDraft({ params, keep, rest, branch }: Draft, name: string): Promise<void> {
    await execute({ id, keep, branch, steps: [params, ...rest], name: name || undefined });
    setPicked(undefined);
  }
  const applyThreshold = (threshold: number): Promise<void> => {
    const next =
      step?.params.stage === "trim"
        ? edit({ ...step.params, threshold })
        : follow({ stage: "trim", threshold });
    return task.run(() => runDraft(next, next.branch ? named(`trim ${threshold}`) : ""));
  };

  return (
    <>
      <div class="title">
        <div>
          <h2>
            {run.name} {run.specimen && <small>a specimen, on the sample site</small>}
          </h2>
          <p class="muted">{run.query}</p>
        </div>
        <div class="row">
          <button
            type="button"
            disabled={task.busy}
            onClick={() =>
              task.run(() =>
                execute({ id, keep: 0, branch: true, steps: all, name: named("again") }),
              )
            }
          >
            Run again
          </button>
          <button type="button" onClick={() => setDialog("rename")}>
            Rename
          </button>
          {["json", "csv"].map((format) => (
            <button
              type="button"
              aria-label={`Export ${format.toUpperCase()}`}
              onClick={() => task.run(() => exportRuns([id], format))}
            >
              ↓ {format.toUpperCase()}
            </button>
          ))}
          <button type="button" onClick={() => setDialog("delete")}>
            Delete
          </button>
          <button type="button" class="primary" onClick={() => setDialog("config")}>
            Use this pipeline
          </button>
        </div>
      </div>

      <Problem text={task.error} />

      <section class="card" aria-busy={task.busy}>
        <Funnel steps={steps} selected={place} onSelect={setPicked} />
        <Problem text={step?.failed} />
        {step?.records?.map(
          ({ scores }) =>
            listAnswers(scores) && <p class="notice">Of the whole set: {listAnswers(scores)}</p>,
        )}
        <div class="row steps">
          {step && place <= succeeded && (
            <button type="button" onClick={() => setDraft(edit(step.params))}>
              {step.failed ? "Change and retry" : `Branch with another ${step.params.stage}`}
            </button>
          )}
          {step && (
            <button type="button" onClick={() => setDialog("record")}>
              Record
            </button>
          )}
          <small class="push">
            {through < succeeded ? "Branch from here with" : "Continue with"}
          </small>
          {Object.entries(reference.stages).map(([stage, { about }]) => (
            <button
              type="button"
              class="add"
              title={about}
              onClick={() => setDraft(follow({ stage }))}
            >
              + {stage}
            </button>
          ))}
        </div>
      </section>

      {set && (
        <Results
          key={`${through} of ${steps.length}`}
          set={set}
          texts={run.texts}
          onApply={applyThreshold}
          threshold={steps[through - 1]?.records?.find(({ name }) => name === "trim")?.threshold}
        />
      )}

      {draft && (
        <StageDialog
          title={`${draft.branch ? "Branch with" : "Run"} ${draft.params.stage}`}
          reference={reference}
          initial={draft.params}
          name={draft.branch ? named("branch") : undefined}
          onRun={(params, name) => runDraft({ ...draft, params }, name)}
          onClose={() => setDraft(undefined)}
        />
      )}
      {dialog === "config" && <ConfigDialog steps={all} onClose={close} />}
      {dialog === "record" && (
        <Dialog title="Parameters, requests and raw answers" onClose={close}>
          <pre>{JSON.stringify({ ...step, set: undefined }, null, 2)}</pre>
        </Dialog>
      )}
      {dialog === "rename" && (
        <Dialog title="Rename the run" onClose={close}>
          <form
            class="row"
            onSubmit={onSubmitted((field) =>
              task.run(() => change("lab_rename", { id, name: field("name") })).then(close),
            )}
          >
            <input name="name" aria-label="Name" required maxLength={200} defaultValue={run.name} />
            <button type="submit" class="primary">
              Save
            </button>
          </form>
        </Dialog>
      )}
      {dialog === "delete" && (
        <Dialog title={`Delete “${run.name}”?`} onClose={close}>
          <div class="row">
            <button type="button" onClick={close}>
              Keep it
            </button>
            <button
              type="button"
              class="primary"
              onClick={() => task.run(() => change("lab_delete", { id })).then(close)}
            >
              Delete for good
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}
