import type { Answers } from "./types";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export const count = (value: number): string => compact.format(value).replace("K", "k");
export const plural = (value: number, noun: string): string =>
  `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share: number): string => `${(100 * share).toFixed(0)}%`;
export const dollars = (value: number): string => `$${value === 0 ? 0 : value.toFixed(5)}`;
export const duration = (ms: number): string =>
  ms < 1000 ? `${Math.round(ms)}\u00a0ms` : `${(ms / 1000).toFixed(1)} s`;
export const answer = (value: unknown): string =>
  typeof value === "number" ? value.toFixed(2) : String(value ?? "");
export const listAnswers = (answers: Answers | undefined): string =>
  Object.entries(answers ?? {})
    .map(([id, value]) => `${id} ${answer(value)}`)
    .join(" · ");

/** Enough to tell results apart: a file's folder and name, or a URL without its scheme. */
export const shortUrl = (url: string): string =>
  url.startsWith("file:") ? url.split("/").slice(-2).join("/") : url.replace(/^https?:\/\//, "");

/** "maxResults" as "Max results". */
export function label(name: string): string {
  const words = name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return words.charAt(0).toUpperCase() + words.slice(1);
}
