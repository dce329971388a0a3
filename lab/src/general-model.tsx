import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call, useTask } from "./api";
import { Problem } from "./widgets";

interface Model {
  state: string;
  bytes: number;
}

/** Says whether the embedded judge of free-form questions is on disk, and offers to fetch it. */
export function GeneralModel(): JSX.Element {
  const [model, setModel] = useState<Model>();
  const task = useTask();
  const manage = (action: string): Promise<void> =>
    task.run(async () => {
      const reply = await call<{ models: Model[] }>("models", { action, names: ["general"] });
      setModel(reply.models[0]);
    });
  useEffect(() => {
    manage("list");
  }, []);
  return (
    <>
      {model && (
        <div class="row notice">
          <span>
            The local judge answers with a general model: no key, but well below a hosted judge.
          </span>
          {["on disk", "loaded"].includes(model.state) ? (
            <span class="tag less push">{model.state}</span>
          ) : (
            <button type="button" class="push" disabled={task.busy} onClick={() => manage("pull")}>
              {task.busy ? "Downloading…" : `Download it (${Math.round(model.bytes / 1e6)} MB)`}
            </button>
          )}
        </div>
      )}
      <Problem text={task.error} />
    </>
  );
}
