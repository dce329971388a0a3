import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { listAnswers } from "./format";
import type { Item } from "./types";

export type Look = "kept" | "cut" | "removed";

/** How to draw each passage: as the engine left it, or by a threshold that is being tried. */
export function looksOf(item: Item, threshold?: number): Look[] {
  const wouldKeep = item.evidence.wouldKeep && new Set(item.evidence.wouldKeep);
  return item.passages.map(([, , state, score], place) => {
    if (state === 2) return "removed";
    if (item.reason && item.reason !== "over-budget") return "cut";
    if (threshold !== undefined) return score >= threshold ? "kept" : "cut";
    return (wouldKeep?.has(place) ?? state === 1) ? "kept" : "cut";
  });
}

interface Props {
  item: Item;
  looks: Look[];
}

/** A page at a glance: a bar for each passage, as tall as its score. */
export function Strip({ item, looks }: Props): JSX.Element {
  const length = item.passages.at(-1)?.[1] || 1;
  const paths = { cut: "", kept: "", removed: "" };
  item.passages.forEach(([begin, end, , score], place) => {
    const width = Math.max(end - begin, length / 200);
    paths[looks[place] ?? "cut"] +=
      `M${begin} 20h${width}v-${Math.round(3 + 17 * Math.max(score, 0))}h-${width}z`;
  });
  return (
    <svg class="strip" viewBox={`0 0 ${length} 20`} preserveAspectRatio="none" aria-hidden="true">
      {Object.entries(paths).map(([look, path]) => (
        <path class={look} d={path} />
      ))}
    </svg>
  );
}

/** The whole text, with each passage shaded by its score. */
export function Shaded({ item, looks, text }: Props & { text: string }): JSX.Element {
  const pieces = useMemo(() => {
    const bytes = new TextEncoder().encode(text);
    const decoder = new TextDecoder();
    return item.passages.map(([begin, end, , score], place) => ({
      gap: decoder.decode(bytes.subarray(item.passages[place - 1]?.[1] ?? 0, begin)),
      words: decoder.decode(bytes.subarray(begin, end)),
      score: score < 0 ? undefined : score.toFixed(2),
      answers: listAnswers(item.evidence.passageAnswers?.[place]),
    }));
  }, [item, text]);
  return (
    <>
      {pieces.map(({ gap, words, score, answers }, place) => (
        <>
          {gap}
          <span
            class={`passage ${looks[place]}`}
            style={`--score:${score ?? 0}`}
            data-score={score && [score, answers].filter(Boolean).join(" · ")}
          >
            {words}
          </span>
        </>
      ))}
    </>
  );
}
