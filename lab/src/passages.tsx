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

const STRIP_WIDTH = 300;

function stripPaths({ item, looks }: Props): Record<Look, string> {
  const scale = STRIP_WIDTH / (item.passages.at(-1)?.[1] || 1);
  const paths = { cut: "", kept: "", removed: "" };
  item.passages.forEach(([begin, end, , score], place) => {
    const width = Math.max(Math.round((end - begin) * scale), 1);
    const height = Math.round(3 + 17 * Math.max(score, 0));
    paths[looks[place] ?? "cut"] +=
      `M${Math.round(begin * scale)} 20h${width}v-${height}h-${width}z`;
  });
  return paths;
}

/** A page at a glance: a bar for each passage, as tall as its score. */
export function Strip({ item, looks }: Props): JSX.Element {
  const paths = useMemo(() => stripPaths({ item, looks }), [item, looks]);
  return (
    <svg
      class="strip"
      viewBox={`0 0 ${STRIP_WIDTH} 20`}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      {Object.entries(paths).map(([look, path]) => (
        <path class={look} d={path} />
      ))}
    </svg>
  );
}

interface Piece {
  place: number;
  gap: string;
  words: string;
  score: number;
  caption?: string;
}

const LEAST_BLOCK = 8;

/** Passages in blocks of whole lines, so that the browser lays out only those in view. */
function blocksOf(item: Item, text: string): Piece[][] {
  const bytes = new TextEncoder().encode(text);
  const decoder = new TextDecoder();
  const blocks: Piece[][] = [];
  item.passages.forEach(([begin, end, , score], place) => {
    let gap = decoder.decode(bytes.subarray(item.passages[place - 1]?.[1] ?? 0, begin));
    const last = blocks.at(-1);
    if (!last || (last.length >= LEAST_BLOCK && gap.includes("\n"))) {
      blocks.push([]);
      gap = gap.slice(gap.indexOf("\n") + 1);
    }
    const answers = listAnswers(item.evidence.passageAnswers?.[place]);
    blocks.at(-1)?.push({
      place,
      gap,
      words: decoder.decode(bytes.subarray(begin, end)),
      score: Math.max(score, 0),
      caption: score < 0 ? undefined : `${score.toFixed(2)} ${answers}`.trim(),
    });
  });
  return blocks;
}

/** The whole text, with each passage shaded by its score. */
export function Shaded({ item, looks, text }: Props & { text: string }): JSX.Element {
  const blocks = useMemo(() => blocksOf(item, text), [item, text]);
  return (
    <>
      {blocks.map((pieces) => (
        <div class="block">
          {pieces.flatMap(({ place, gap, words, score, caption }) => [
            gap,
            <span class={`passage ${looks[place]}`} style={`--score:${score}`} data-score={caption}>
              {words}
            </span>,
          ])}
        </div>
      ))}
    </>
  );
}
