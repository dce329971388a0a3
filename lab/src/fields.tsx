import type { JSX } from "preact";
import { useId } from "preact/hooks";
import { label } from "./format";
import { Questions } from "./questions";
import type { Params, Question, Reference, Rule } from "./types";

interface FieldProps {
  name: string;
  rule: Rule;
  value: unknown;
  /** Undefined leaves the field to its default. */
  onChange(value: unknown): void;
}

function Field({ name, rule, value, onChange }: FieldProps): JSX.Element {
  const id = useId();
  const isNumber = rule.type === "number" || rule.type === "integer";
  const choices = rule.type === "boolean" ? ["true", "false"] : rule.enum;
  function change({ currentTarget }: Event): void {
    const text = (currentTarget as HTMLInputElement).value.trim();
    if (text === "") onChange(undefined);
    else if (isNumber) onChange(Number(text));
    else if (rule.type === "boolean") onChange(text === "true");
    else onChange(rule.type === "array" ? text.split(/,?\s+|,$/).filter(Boolean) : text);
  }
  const shown = Array.isArray(value) ? value.join(" ") : String(value ?? "");
  const shared = { id, "aria-describedby": `${id}-help` };
  const usual = String(rule.default ?? "");
  return (
    <div class="field">
      <label for={id}>{label(name)}</label>
      {choices && (
        <select {...shared} value={shown} onChange={change}>
          <option value="">default ({usual})</option>
          {choices.map((choice) => (
            <option>{choice}</option>
          ))}
        </select>
      )}
      {!choices && isNumber && (
        <input
          {...shared}
          type="number"
          min={rule.minimum}
          max={rule.maximum}
          step={rule.type === "integer" ? 1 : "any"}
          defaultValue={shown}
          placeholder={usual}
          onInput={change}
        />
      )}
      {!choices && !isNumber && (
        <input {...shared} defaultValue={shown} placeholder={usual} onInput={change} />
      )}
      <small id={`${id}-help`}>
        {rule.description}
        {rule.type === "array" && " Separate with spaces."}
      </small>
    </div>
  );
}

interface Props {
  reference: Reference;
  params: Params;
  without?: string[];
  onChange(params: Params): void;
}

/** A stage's settings, as the engine's table describes them. */
export function Fields({ reference, params, without = [], onChange }: Props): JSX.Element {
  const judge = params.judge ?? reference.stages[params.stage]?.fields.judge?.default;
  const fields = Object.entries(reference.stages[params.stage]?.fields ?? {});
  return (
    <div class="fields">
      {fields
        .filter(([name]) => !without.includes(name))
        .map(([name, rule]) => {
          const set = (value: unknown): void => onChange({ ...params, [name]: value });
          if (name !== "checks" && name !== "questions") {
            return <Field key={name} name={name} rule={rule} value={params[name]} onChange={set} />;
          }
          const entries = (params[name] ?? rule.default ?? []) as Question[];
          return (
            <Questions
              key={name}
              judge={judge === "local" ? "local" : "hosted"}
              kind={name}
              help={rule.description}
              reference={reference}
              entries={entries}
              onChange={set}
            />
          );
        })}
    </div>
  );
}
