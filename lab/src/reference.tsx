import type { JSX } from "preact";
import type { Bounds, Reference, Rule } from "./types";
import { Table } from "./widgets";

const bounds = ({ min, max }: Bounds = {}): string =>
  [min !== undefined && `≥ ${min}`, max !== undefined && `≤ ${max}`].filter(Boolean).join(", ");

function values({ enum: names, type, minimum, maximum }: Rule): string {
  if (names) return names.join(", ");
  return maximum === undefined ? String(type) : `${minimum} to ${maximum}`;
}

export function ReferenceView({
  reference: { stages, checks, providers, contracts },
}: {
  reference: Reference;
}): JSX.Element {
  const priced = providers.filter(({ model }) => model);
  return (
    <>
      <h2>Reference</h2>
      <p class="muted">From the engine’s own tables, with the defaults of your configuration.</p>
      {Object.entries(stages).map(([stage, { about, cost, fields }]) => (
        <section class="card reference">
          <h3>{stage}</h3>
          <p>
            {about} <small>{cost}</small>
          </p>
          <Table
            name={stage}
            head={["Field", "Values", "Default", "Setting", "Meaning"]}
            rows={Object.entries(fields).map(([name, rule]) => [
              <code>{name}</code>,
              values(rule),
              rule.default == null ? "" : <code>{JSON.stringify(rule.default)}</code>,
              <code>{rule.setting}</code>,
              rule.description,
            ])}
          />
        </section>
      ))}
      <section class="card">
        <h3>The gate’s checks</h3>
        <Table
          name="Checks"
          head={["Check", "Of each", "Local", "Hosted", "Wording"]}
          rows={checks.map(({ id, scope, thresholds, instructions }) => [
            <code>{id}</code>,
            scope,
            bounds(thresholds?.local),
            bounds(thresholds?.hosted),
            instructions,
          ])}
        />
      </section>
      <section class="card">
        <h3>Hosted judges</h3>
        <Table
          name="Prices"
          head={["Provider", "Model", "List price of a million input tokens"]}
          rows={priced.map(({ provider, model, dollarsPerMillionTokens }) => [
            provider,
            model,
            `$${dollarsPerMillionTokens}`,
          ])}
        />
      </section>
      <section class="card">
        <h3>Contracts</h3>
        {Object.entries(contracts).map(([name, { description, schema }]) => (
          <details>
            <summary>
              <code>{name}</code> {description}
            </summary>
            <pre>{JSON.stringify(schema, null, 2)}</pre>
          </details>
        ))}
      </section>
    </>
  );
}
