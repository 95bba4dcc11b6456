const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const MAX_TICK_COUNT = 5;
const TICK_INTERVALS_MS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[SECOND, MINUTE].flatMap((unit) => [1, 2, 5, 10, 20, 30].map((multiple) => multiple * unit)),
];

export interface Axis {
  /** A multiple of the tick interval, so that a running turn's bars are rescaled infrequently. */
  span: number;
  ticks: string[];
}

export function createTimeAxis(milliseconds: number): Axis {
  const minInterval = milliseconds / MAX_TICK_COUNT;
  const interval =
    TICK_INTERVALS_MS.find((candidate) => candidate >= minInterval) ?? Math.ceil(minInterval / HOUR) * HOUR;
  const units = [
    [HOUR, "h"],
    [MINUTE, "min"],
    [SECOND, "s"],
  ] as const;
  const [unit, symbol] = units.find(([size]) => interval >= size) ?? [1, "ms"];
  const tickCount = Math.max(Math.ceil(milliseconds / interval), 1);
  const ticks = Array.from({ length: tickCount }, (_, index) =>
    index ? `${(index * interval) / unit} ${symbol}` : "0",
  );
  return { span: tickCount * interval, ticks };
}
