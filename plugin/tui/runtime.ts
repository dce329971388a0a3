// The modules that OpenCode supplies to a TUI plugin. It rewrites these imports to its own copies,
// but misses a plugin installed from a tarball, which must ask by the rewritten name.

export type { JSX } from "@opentui/solid/jsx-runtime";

function supplied(name: string): Promise<never> {
  return import(`opentui:runtime-module:${encodeURIComponent(name)}`) as Promise<never>;
}

export const { createEffect, createMemo, createRoot, createSignal, on, onCleanup } = await import(
  "solid-js"
).catch(() => supplied("solid-js"));

export const { jsx } = await import("@opentui/solid/jsx-runtime").catch(() =>
  supplied("@opentui/solid/jsx-runtime"),
);
