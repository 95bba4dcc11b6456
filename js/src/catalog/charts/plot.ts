// The data model of a chart, independent of the charting library.
import { isNumber } from "../../shared";
import { formatNumber, parseDate } from "../formats";
import { formatCell, type Row } from "../rows";
import type { Props } from "../types";
import { getOwnProperty, toNumber, toText } from "../values";

export type ChartName = "BarChart" | "HorizontalBarChart" | "LineChart" | "DonutChart" | "ScatterChart";

export interface Series {
  name: string;
  /** `x` is a number on a numeric axis, and otherwise the index of a label. A missing `y` is NaN. */
  points: { x: number; y: number }[];
}

export interface Plot {
  kind: ChartName;
  /** Empty when the x axis is numeric. */
  labels: string[];
  /** If the x axis is time, each row's date as text, by its milliseconds. */
  dateLabels?: Map<number, string>;
  series: Series[];
  xLabel: string;
  yLabel: string;
  stacked: boolean;
  /** The row keys that the plot uses. */
  keys: string[];
  note?: string;
}

const MAX_SERIES_COUNT = 24;
const MAX_POINT_COUNT = 50_000;
const MAX_CATEGORY_COUNT = 1_000;
const CHART_LABELS = {
  BarChart: "Bar chart",
  HorizontalBarChart: "Bar chart",
  LineChart: "Line chart",
  DonutChart: "Donut chart",
  ScatterChart: "Scatter chart",
};

const MAX_LABEL_LENGTH = 500;
const ISO_DATE = /^\d{4}-\d\d-\d\d/;

const getLabel = (row: Row, key: string) => formatCell(getOwnProperty(row, key)).slice(0, MAX_LABEL_LENGTH);

/** Returns NaN if `value` is not an ISO 8601 date. */
const getTime = (value: unknown) => Number(ISO_DATE.test(toText(value)) ? parseDate(value) : undefined);

function groupRows(rows: Row[], key: string): Map<string, Row[]> {
  const groups = new Map<string, Row[]>();
  for (const row of rows) {
    const name = getLabel(row, key);
    const members = groups.get(name) ?? [];
    members.push(row);
    groups.set(name, members);
  }
  return groups;
}

export function createPlot(kind: ChartName, props: Props<ChartName>, allRows: Row[]): Plot {
  const isScatter = kind === "ScatterChart";
  const xKey = toText(props.x ?? (isScatter ? "x" : "label"));
  const yKeys = [props.y ?? (isScatter ? "y" : "value")].flat().map(toText);
  const group = toText(getOwnProperty(props, "group"));
  const maxRowCount =
    isScatter || kind === "LineChart"
      ? MAX_POINT_COUNT / Math.min(yKeys.length, MAX_SERIES_COUNT)
      : MAX_CATEGORY_COUNT;
  const rows = allRows.slice(0, maxRowCount);
  const allowsNumericAxis = isScatter || kind === "LineChart";
  const isTime =
    allowsNumericAxis &&
    rows.length > 1 &&
    rows.every((row) => Number.isFinite(getTime(getOwnProperty(row, xKey))));
  const isNumericAxis =
    isScatter || isTime || (allowsNumericAxis && rows.every((row) => isNumber(getOwnProperty(row, xKey))));
  const getX = (row: Row) => (isTime ? getTime : toNumber)(getOwnProperty(row, xKey));

  const sources = group
    ? [...groupRows(rows, group)].map(([name, members]) => ({ name, members, key: toText(yKeys[0]) }))
    : yKeys.map((key) => ({ name: key, members: rows, key }));
  const series = sources.slice(0, MAX_SERIES_COUNT).map(({ name, members, key }) => {
    const points = members.map((row, index) => ({
      x: isNumericAxis ? getX(row) : index,
      y: toNumber(getOwnProperty(row, key)),
    }));
    return { name, points: points.sort((a, b) => a.x - b.x) };
  });

  const truncations = [
    rows.length < allRows.length && `${formatNumber(rows.length)} of ${formatNumber(allRows.length)} rows`,
    series.length < sources.length && `${series.length} of ${sources.length} series`,
  ].filter(Boolean);
  return {
    kind,
    labels: isNumericAxis ? [] : rows.map((row) => getLabel(row, xKey)),
    dateLabels: isTime ? new Map(rows.map((row) => [getX(row), getLabel(row, xKey)])) : undefined,
    series,
    xLabel: toText(getOwnProperty(props, "xLabel") ?? (isScatter ? xKey : "")),
    yLabel: toText(getOwnProperty(props, "yLabel") ?? (isScatter ? toText(yKeys[0]) : "")),
    stacked: getOwnProperty(props, "stacked") === true,
    keys: [...new Set([xKey, ...yKeys, group])].filter(Boolean),
    note: truncations.length > 0 ? `The first ${truncations.join(" and ")} are drawn.` : undefined,
  };
}

/** Returns a short description for screen readers. The table below the chart has the full data. */
export function summarizePlot({ kind, labels, dateLabels, series }: Plot, title: string): string {
  const ranges = series.map(({ name, points }) => {
    const finitePoints = points.filter(({ y }) => Number.isFinite(y)).sort((a, b) => a.y - b.y);
    const [minimum, maximum] = [finitePoints[0], finitePoints.at(-1)].map(
      (point) =>
        point &&
        `${formatNumber(point.y)} (${labels[point.x] ?? dateLabels?.get(point.x) ?? `at ${formatNumber(point.x)}`})`,
    );
    return minimum
      ? `${name}: ${finitePoints.length} values from ${minimum} to ${maximum}.`
      : `${name}: no values.`;
  });
  return [`${CHART_LABELS[kind]}${title ? `: ${title}` : ""}.`, ...ranges].join(" ");
}
