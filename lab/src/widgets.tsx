import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { shortUrl } from "./format";

export function Problem({ text }: { text?: string }): JSX.Element | null {
  return text ? (
    <p class="problem" role="alert">
      {text}
    </p>
  ) : null;
}

/** A link for an http or https address, and plain text for any other. */
export function Address({ url }: { url: string }): JSX.Element {
  if (!/^https?:\/\//i.test(url))
    return (
      <span class="address" title={url}>
        {shortUrl(url)}
      </span>
    );
  return (
    <a class="address" href={url} target="_blank" rel="noreferrer">
      {shortUrl(url)}
    </a>
  );
}

interface DialogProps {
  title: string;
  onClose(): void;
  children: ComponentChildren;
}

export function Dialog({ title, onClose, children }: DialogProps): JSX.Element {
  const element = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    element.current?.showModal();
    return () => opener?.focus();
  }, []);
  return (
    <dialog ref={element} aria-label={title} onClose={onClose}>
      <h2>{title}</h2>
      {children}
      <button type="button" class="close quiet" aria-label="Close" onClick={onClose}>
        ×
      </button>
    </dialog>
  );
}

interface FileButtonProps {
  text: string;
  onFile(file: File): void;
}

export function FileButton({ text, onFile }: FileButtonProps): JSX.Element {
  function take(input: HTMLInputElement): void {
    const file = input.files?.[0];
    if (file) onFile(file);
    input.value = "";
  }
  return (
    <label class="button">
      {text}
      <input type="file" class="unseen" onChange={(event) => take(event.currentTarget)} />
    </label>
  );
}

interface TableProps {
  name: string;
  head: ComponentChildren[];
  rows: ComponentChildren[][];
}

export function Table({ name, head, rows }: TableProps): JSX.Element {
  return (
    <div class="scroll">
      <table aria-label={name}>
        <thead>
          <tr>
            {head.map((cell) => (
              <th scope="col">{cell}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {row.map((cell) => (
                <td>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** A submit handler that keeps the page and gives the form's text fields by name. */
export function onSubmitted(
  act: (field: (name: string) => string) => void,
): (event: Event) => void {
  return (event) => {
    event.preventDefault();
    const fields = new FormData(event.currentTarget as HTMLFormElement);
    act((name) => String(fields.get(name) ?? "").trim());
  };
}
