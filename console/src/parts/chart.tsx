import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { clock, money } from "../format";

export interface Line {
  label: string;
  look: "actual" | "in-flight" | "planned" | "limit" | "bars";
  values: (number | null)[];
}

const height = 250;
const dark = matchMedia("(prefers-color-scheme: dark)");
const colour = (name: string) => () =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

const looks: Record<Line["look"], uPlot.Series> = {
  actual: { stroke: colour("accent"), fill: colour("accent-wash"), width: 2 },
  "in-flight": { stroke: colour("in-flight"), width: 1.5 },
  planned: { stroke: colour("planned"), width: 1.5, dash: [2, 4] },
  limit: { stroke: colour("muted"), width: 1.5, dash: [6, 5] },
  bars: { fill: colour("accent"), width: 0, paths: uPlot.paths.bars?.({ size: [0.75, 40] }) },
};

const compact = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 4,
});

function options(lines: Line[], onCursor: (index: number | undefined) => void): uPlot.Options {
  const axis = {
    stroke: colour("muted"),
    font: `12px ${getComputedStyle(document.body).fontFamily}`,
    ticks: { show: false },
    gap: 8,
  };
  return {
    width: 0,
    height,
    padding: [10, 12, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { show: false } },
    scales: { y: { range: (_, __, most) => [0, most > 0 ? most * 1.08 : 1] } },
    axes: [
      {
        ...axis,
        size: 30,
        space: 76,
        grid: { show: false },
        values: [
          [86400, "{D} {MMM}"],
          [3600, "{WWW} {HH}:{mm}"],
          [60, "{HH}:{mm}"],
          [1, "{HH}:{mm}:{ss}"],
        ],
      },
      {
        ...axis,
        size: 48,
        space: 44,
        grid: { stroke: colour("line"), width: 1 },
        values: (_, ticks) => ticks.map((tick) => compact.format(tick)),
      },
    ],
    series: [{}, ...lines.map(({ look }) => ({ ...looks[look], points: { show: false } }))],
    hooks: { setCursor: [(plot) => onCursor(plot.cursor.idx ?? undefined)] },
  };
}

/** Shows the epoch seconds `from` to `to`. The legend follows the pointer, or else the end. */
export function Chart(props: { times: number[]; lines: Line[]; from: number; to: number }) {
  const { times, lines, from, to } = props;
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>();
  const [pointed, setPointed] = useState<number>();
  const drawn = lines.slice().reverse(); // The first on top.

  useLayoutEffect(() => {
    const element = box.current;
    if (!element) return;
    const made = new uPlot(
      { ...options(drawn, setPointed), width: element.clientWidth },
      [[]],
      element,
    );
    const observer = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height }));
    observer.observe(element);
    plot.current = made;
    return () => {
      observer.disconnect();
      made.destroy();
    };
  }, [lines.map(({ look }) => look).join()]);

  useLayoutEffect(() => {
    plot.current?.batch((made: uPlot) => {
      made.setData([times, ...drawn.map(({ values }) => values)]);
      made.setScale("x", { min: from, max: to });
    });
  });

  useEffect(() => {
    const redraw = () => plot.current?.redraw();
    dark.addEventListener("change", redraw);
    return () => dark.removeEventListener("change", redraw);
  }, []);

  const pointedTime = pointed === undefined ? undefined : times[pointed];
  return (
    <figure class="chart">
      <div ref={box} class="plot" aria-hidden="true" />
      <figcaption>
        {lines.map(({ label, look, values }) => (
          <span key={look} class={`key ${look}`}>
            {label} <strong>{money(values.at(pointed ?? -1))}</strong>
          </span>
        ))}
        {pointedTime && <span class="when">{clock(pointedTime * 1000)}</span>}
      </figcaption>
    </figure>
  );
}
