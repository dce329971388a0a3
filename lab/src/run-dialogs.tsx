import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call, download, useTask } from "./api";
import { Fields } from "./fields";
import { GeneralModel } from "./general-model";
import type { Params, Reference } from "./types";
import { Dialog, onSubmitted, Problem } from "./widgets";

interface StageProps {
  title: string;
  reference: Reference;
  initial: Params;
  /** Offered for a branch. */
  name?: string;
  onRun(params: Params, name: string): Promise<void>;
  onClose(): void;
}

export function StageDialog({
  title,
  reference,
  initial,
  name,
  onRun,
  onClose,
}: StageProps): JSX.Element {
  const [params, setParams] = useState(initial);
  const judge = params.judge ?? reference.stages.jev?.fields.judge?.default;
  const task = useTask();
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        onSubmit={onSubmitted((field) =>
          task.run(() => onRun(params, field("name")).then(onClose)),
        )}
      >
        <p class="muted">{reference.stages[params.stage]?.about}</p>
        {name && (
          <label class="field">
            <span>Name of the branch</span>
            <input name="name" required maxLength={200} defaultValue={name} />
          </label>
        )}
        {params.stage === "jev" && judge === "local" && <GeneralModel />}
        <Fields reference={reference} params={params} onChange={setParams} />
        <Problem text={task.error} />
        <div class="row">
          <button type="submit" class="primary" disabled={task.busy}>
            {task.busy ? "Running…" : "Run stage"}
          </button>
          <small>{reference.stages[params.stage]?.cost}</small>
        </div>
      </form>
    </Dialog>
  );
}

interface Exported {
  config: object;
  file: string;
  differences: string[];
}

export function ConfigDialog({
  steps,
  onClose,
}: {
  steps: Params[];
  onClose(): void;
}): JSX.Element {
  const [exported, setExported] = useState<Exported>();
  const task = useTask();
  useEffect(() => {
    task.run(() => call<Exported>("lab_config", { steps }).then(setExported));
  }, []);
  const text = `${JSON.stringify(exported?.config, null, 2)}\n`;
  return (
    <Dialog title="Use this pipeline" onClose={onClose}>
      <Problem text={task.error} />
      {exported && (
        <>
          <p>
            Put this in <code>{exported.file}</code>, or give it to the plugin as its options.
          </p>
          <pre>{text}</pre>
          {exported.differences.map((difference) => (
            <p class="notice">{difference}</p>
          ))}
          <div class="row">
            <button type="button" class="primary" onClick={() => download("config.jsonc", text)}>
              Download
            </button>
            <button
              type="button"
              onClick={() => task.run(() => navigator.clipboard.writeText(text))}
            >
              Copy
            </button>
          </div>
        </>
      )}
    </Dialog>
  );
}
