import { type KeyboardEvent, type PointerEvent, useState } from "react";
import styles from "./bar-chart.module.css";

export interface Bar {
  label: string;
  /** One for each series, stacked from the bottom up. */
  values: number[];
  /** The bar in words, if its values in `format` do not say enough. */
  detail?: string;
}

interface BarChartProps {
  label: string;
  /** The names of up to four series. More than one get a legend. */
  series: string[];
  bars: Bar[];
  format?: (value: number) => string;
}

const GRID_LINES = [4, 3, 2, 1, 0];
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** A whole, round step of which four reach the tallest bar. */
function stepFor(tallest: number): number {
  const least = Math.max(tallest / 4, 1);
  const magnitude = 10 ** Math.floor(Math.log10(least));
  return Math.ceil(least / magnitude) * magnitude;
}

/** To a keyboard and a screen reader it is a slider, whose arrow keys read out each bar. */
export function BarChart({ label, series, bars, format = String }: BarChartProps) {
  const [chosen, setChosen] = useState<number>();
  const last = bars.length - 1;
  const at = Math.min(chosen ?? last, last);
  const step = stepFor(Math.max(...bars.map(({ values }) => sum(values))));
  const bar = bars[at];
  if (!bar) return null;
  const detail =
    bar.detail ?? series.map((name, nth) => `${name} ${format(bar.values[nth] ?? 0)}`).join(", ");
  const choose = (index: number) => setChosen(Math.max(0, Math.min(index, last)));

  function point({ clientX, currentTarget }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    choose(Math.floor(((clientX - left) / width) * bars.length));
  }

  function move(event: KeyboardEvent) {
    const [back, forth] = [at - 1, at + 1];
    const arrows = { ArrowLeft: back, ArrowDown: back, ArrowRight: forth, ArrowUp: forth };
    const target = { ...arrows, Home: 0, End: last }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    choose(target);
  }

  return (
    <div className={styles.chart}>
      <div className={styles.caption} aria-hidden>
        <span>
          <strong>{bar.label}</strong> {detail}
        </span>
        {series.length > 1 && (
          <span className={styles.legend}>
            {series.map((name) => (
              <span key={name}>{name}</span>
            ))}
          </span>
        )}
      </div>
      <div className={styles.scale} aria-hidden>
        {GRID_LINES.map((line) => (
          <span key={line}>{format(line * step)}</span>
        ))}
      </div>
      <div
        className={styles.plot}
        role="slider"
        tabIndex={0}
        aria-label={label}
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={at}
        aria-valuetext={`${bar.label}: ${detail}`}
        onKeyDown={move}
        onPointerDown={point}
        onPointerMove={point}
        onPointerLeave={({ pointerType }) => pointerType === "mouse" && setChosen(undefined)}
        onBlur={() => setChosen(undefined)}
      >
        {bars.map(({ values }, index) => (
          <div key={index} className={styles.bar} data-chosen={index === chosen}>
            {values.map((value, nth) => (
              <span key={nth} style={{ height: `${(value / step) * 25}%` }} />
            ))}
          </div>
        ))}
      </div>
      <div className={styles.axis} aria-hidden>
        {[...new Set([0, Math.floor(last / 2), last])].map((index) => (
          <span key={index}>{bars[index]?.label}</span>
        ))}
      </div>
    </div>
  );
}
