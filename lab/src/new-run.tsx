import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useTask } from "./api";
import { Fields } from "./fields";
import type { Params, Reference } from "./types";
import { onSubmitted, Problem } from "./widgets";

interface Props {
  reference: Reference;
  execute(request: object): Promise<void>;
}

export function NewRun({ reference, execute }: Props): JSX.Element {
  const usual = reference.stages.search?.fields.provider?.default;
  const lacksKey = reference.providers.some(({ provider, ready }) => provider === usual && !ready);
  const [search, setSearch] = useState<Params>({
    stage: "search",
    ...(lacksKey && { provider: "folder" }),
  });
  const [whole, setWhole] = useState(true);
  const task = useTask();
  const rest = reference.configured.slice(1);
  const start = onSubmitted((field) =>
    task.run(() => execute({ query: field("question"), steps: [search, ...(whole ? rest : [])] })),
  );
  return (
    <form class="card narrow" onSubmit={start}>
      <h2>Start a run</h2>
      <ol class="muted">
        <li>Ask a question. With no key, search a folder of this project or the sample site.</li>
        <li>Add stages, or branch at any of them to try other settings.</li>
        <li>Tick runs to compare them, and evaluate whether known answers survive.</li>
        <li>Take the winner to your agent with “Use this pipeline”.</li>
      </ol>
      <label class="field">
        <span>Question</span>
        <input
          name="question"
          required
          placeholder="How long does a job stay in the dead-letter queue?"
        />
      </label>
      <Fields
        reference={reference}
        params={search}
        onChange={setSearch}
        without={["query", "mode"]}
      />
      <Problem text={task.error} />
      <div class="row">
        <button type="submit" class="primary" disabled={task.busy}>
          {task.busy ? "Running…" : "Run"}
        </button>
        {rest.length > 0 && (
          <label>
            <input type="checkbox" checked={whole} onChange={() => setWhole(!whole)} /> then{" "}
            {rest.map(({ stage }) => stage).join(", ")}, as configured
          </label>
        )}
      </div>
    </form>
  );
}
