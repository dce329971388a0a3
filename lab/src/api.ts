import { useState } from "preact/hooks";

/** Moves the launch URL's token out of the address bar, to where a reload finds it. */
export function takeToken(): boolean {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!given) return false;
  sessionStorage.setItem("token", given);
  history.replaceState(null, "", "/");
  return true;
}

export async function call<Reply>(operation: string, request: object = {}): Promise<Reply> {
  const response = await fetch(`/api/${operation}`, {
    method: "POST",
    headers: { authorization: `Bearer ${sessionStorage.getItem("token")}` },
    body: JSON.stringify(request),
  }).catch(() => {
    throw new Error("The lab is not answering. Start it again with: discern lab");
  });
  if (response.status === 401) {
    throw new Error("Open the address that discern lab printed; it holds the token.");
  }
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error.message);
  return reply;
}

export interface Task {
  busy: boolean;
  error: string;
  run(work: () => Promise<unknown>): Promise<void>;
}

/** Whether some work is under way, and why the last failed. */
export function useTask(): Task {
  const [pending, setPending] = useState(0);
  const [error, setError] = useState("");
  async function run(work: () => Promise<unknown>): Promise<void> {
    setPending((count) => count + 1);
    setError("");
    await work().catch((cause: Error) => setError(cause.message));
    setPending((count) => count - 1);
  }
  return { busy: pending > 0, error, run };
}

export function download(name: string, text: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text]));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

export async function exportRuns(ids: string[], format: string): Promise<void> {
  const { text } = await call<{ text: string }>("lab_export", { ids, format });
  download(`discern-runs.${format}`, text);
}

/** Sends a file's text to an operation; an error names the file. */
export async function callWithFile<Reply>(operation: string, file: File): Promise<Reply> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8";
  const text = new TextDecoder(encoding).decode(bytes);
  return call<Reply>(operation, { text }).catch((cause: Error) => {
    throw new Error(`${file.name}: ${cause.message}`);
  });
}
