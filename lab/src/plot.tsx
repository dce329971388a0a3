import type { JSX } from "preact";
import type { Report } from "./types";

const TICKS = [0, 0.25, 0.5, 0.75, 1];
const x = (share: number): number => 58 + 360 * Math.min(share, 1);
const y = (share: number): number => 276 - 256 * share;

/** Answers kept against text kept, each with its 95% interval. Points are numbered as the table. */
export function Plot({ reports }: { reports: Report[] }): JSX.Element {
  return (
    <svg class="plot" viewBox="0 0 440 324" role="img" aria-label="Answers kept against text kept">
      {TICKS.map((tick) => (
        <>
          <path class="grid" d={`M${x(tick)} ${y(0)}V${y(1)}M${x(0)} ${y(tick)}H${x(1)}`} />
          <text x={x(tick)} y={y(0) + 18}>
            {100 * tick}%
          </text>
          <text x={x(0) - 24} y={y(tick) + 4}>
            {100 * tick}%
          </text>
        </>
      ))}
      <path class="grid chance" d={`M${x(0)} ${y(0)}L${x(1)} ${y(1)}`} />
      <text x={x(0.5)} y={318}>
        Text kept
      </text>
      <text transform={`translate(10 ${y(0.5)}) rotate(-90)`}>Answers kept</text>
      {reports.map(({ name, answersKept: up, textKept: across }, place) => (
        <g class={`point series-${place % 5}`}>
          <title>{name}</title>
          <path
            d={`M${x(across.low)} ${y(up.value)}H${x(across.high)}M${x(across.value)} ${y(up.low)}V${y(up.high)}`}
          />
          <circle cx={x(across.value)} cy={y(up.value)} r={9} />
          <text x={x(across.value)} y={y(up.value) + 4}>
            {place + 1}
          </text>
        </g>
      ))}
    </svg>
  );
}
