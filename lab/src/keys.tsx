import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, useTask } from "./api";
import { GeneralModel } from "./general-model";
import type { Provider } from "./types";
import { Problem } from "./widgets";

interface Props {
  providers: Provider[];
  reload(): Promise<void>;
}

function Key({
  service,
  provider,
  saved,
  ready,
  reload,
}: Provider & Pick<Props, "reload">): JSX.Element {
  const [key, setKey] = useState("");
  const [works, setWorks] = useState(false);
  const task = useTask();
  const send = (request: { key?: string; test?: boolean }): Promise<void> =>
    task.run(async () => {
      setKey("");
      setWorks(false);
      await call("lab_key", { service, provider, ...request }).finally(reload);
      setWorks(request.test === true);
    });
  function submit(event: Event): void {
    event.preventDefault();
    send({ key: key.trim() || undefined, test: true });
  }
  const status = (saved && "saved") || (ready ? "ready" : "not set");
  return (
    <form class="key" aria-label={provider} onSubmit={submit}>
      <div class="row">
        <strong>{provider}</strong>
        <input
          type="password"
          autocomplete="off"
          aria-label={`Key for ${provider}`}
          value={key}
          onInput={(event) => setKey(event.currentTarget.value)}
        />
        <button type="submit" disabled={task.busy || !(key || ready)}>
          {key ? "Save and test" : "Test"}
        </button>
        <button type="button" disabled={!saved} onClick={() => send({ key: "" })}>
          Forget
        </button>
        <output class={works ? "tag less" : "tag"}>{works ? "works" : status}</output>
      </div>
      <Problem text={task.error} />
    </form>
  );
}

export function Keys({ providers, reload }: Props): JSX.Element {
  return (
    <div class="narrow">
      <h2>Keys</h2>
      <p class="muted">
        The server keeps each key in a file that only you can read, and sends it only to its
        provider. It never comes back to this page. A test makes one small request.
      </p>
      {Object.entries({ search: "Search", judge: "Judges" }).map(([service, title]) => (
        <section class="card">
          <h3>{title}</h3>
          {providers
            .filter((each) => each.service === service)
            .map((each) => (
              <Key key={each.provider} {...each} reload={reload} />
            ))}
          {service === "judge" && <GeneralModel />}
        </section>
      ))}
    </div>
  );
}
