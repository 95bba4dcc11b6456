// Converts a Plot to a Chart.js configuration.
import type { ChartConfiguration, ChartDataset, ChartOptions, Scale, TooltipItem } from "chart.js";
import type { Colours } from "./colours";
import type { Plot, Series } from "./plot";

const CHART_TYPES = {
  BarChart: "bar",
  HorizontalBarChart: "bar",
  LineChart: "line",
  DonutChart: "doughnut",
  ScatterChart: "scatter",
} as const;
const MAX_TICK_LABEL_LENGTH = 22;
const DATE_TICK_PIXELS = 100;

function getPointRadius({ kind }: Plot, pointCount: number): number {
  if (kind === "ScatterChart") return pointCount > 500 ? 2 : 4;
  return pointCount > 40 ? 0 : 2.5;
}

function createDataset({ name, points }: Series, index: number, plot: Plot, colours: Colours): ChartDataset {
  const getColour = (colourIndex: number) => colours.series[colourIndex % colours.series.length];
  const isDonut = plot.kind === "DonutChart";
  const fill = isDonut ? plot.labels.map((_, colourIndex) => getColour(colourIndex)) : getColour(index);
  const outline = isDonut ? colours.background : fill;
  return {
    label: name,
    data: plot.labels.length > 0 ? points.map(({ y }) => y) : points,
    backgroundColor: fill,
    hoverBackgroundColor: fill,
    borderColor: outline,
    hoverBorderColor: outline,
    borderWidth: isDonut || plot.kind === "LineChart" ? 2 : 0,
    borderRadius: plot.stacked ? 0 : 3,
    maxBarThickness: 44,
    pointRadius: getPointRadius(plot, points.length),
    pointHoverRadius: 5,
  } as ChartDataset;
}

/** Selects the `times` that are at least DATE_TICK_PIXELS apart, so their labels do not overlap. */
function selectDateTicks(times: number[], chartWidth: number): number[] {
  const sorted = times.toSorted((a, b) => a - b);
  const minGap = (((sorted.at(-1) ?? 0) - (sorted[0] ?? 0)) * DATE_TICK_PIXELS) / chartWidth;
  const selected: number[] = [];
  for (const time of sorted) if (time - (selected.at(-1) ?? -Infinity) >= minGap) selected.push(time);
  return selected;
}

function createScales(plot: Plot, colours: Colours): ChartOptions["scales"] {
  const font = { family: colours.font, size: 11 };
  const createAxis = (title: string, hasGridLines: boolean) => ({
    stacked: plot.stacked,
    title: { display: !!title, text: title, color: colours.muted, font },
    grid: { display: hasGridLines, color: colours.grid, drawTicks: false },
    border: { display: !hasGridLines, color: colours.grid },
  });
  const ticks = { color: colours.muted, font, padding: 6 };
  const isHorizontal = plot.kind === "HorizontalBarChart";
  const getTruncatedLabel = (index: string | number) => {
    const label = plot.labels[Number(index)] ?? "";
    return label.length > MAX_TICK_LABEL_LENGTH ? `${label.slice(0, MAX_TICK_LABEL_LENGTH - 1)}…` : label;
  };
  const unrotatedTicks = { maxRotation: 0, autoSkipPadding: 14 };
  const xAxisOptions =
    plot.labels.length > 0
      ? {
          type: "category" as const,
          ticks: {
            ...ticks,
            ...(plot.kind === "LineChart" ? unrotatedTicks : {}),
            callback: getTruncatedLabel,
          },
        }
      : {
          type: "linear" as const,
          bounds: plot.kind === "LineChart" ? ("data" as const) : ("ticks" as const),
          // No thousands separator for four-digit values, which may be years.
          ticks: { ...ticks, ...unrotatedTicks, format: { useGrouping: "min2" as const } },
        };
  const { dateLabels } = plot;
  const dateAxisOptions = dateLabels && {
    afterBuildTicks: (scale: Scale) => {
      scale.ticks = selectDateTicks([...dateLabels.keys()], scale.chart.width).map((value) => ({ value }));
    },
    ticks: { ...ticks, ...unrotatedTicks, callback: (time: string | number) => dateLabels.get(Number(time)) },
  };
  const x = { ...createAxis(plot.xLabel, plot.kind === "ScatterChart"), ...xAxisOptions, ...dateAxisOptions };
  const y = {
    ...createAxis(plot.yLabel, true),
    type: "linear" as const,
    ticks: { ...ticks, maxTicksLimit: 6 },
  };
  return isHorizontal ? { x: y, y: x } : { x, y };
}

function formatWithPercentage({ formattedValue, raw, dataset }: TooltipItem<"doughnut">): string {
  const total = dataset.data.reduce((sum, value) => sum + (Math.abs(value) || 0), 0);
  return ` ${formattedValue} (${Math.round((100 * Math.abs(Number(raw))) / total)}%)`;
}

export function createChartConfig(plot: Plot, colours: Colours): ChartConfiguration {
  const isDonut = plot.kind === "DonutChart";
  const isHorizontal = plot.kind === "HorizontalBarChart";
  const font = { family: colours.font, size: 12 };
  const getDateTitle = ([item]: TooltipItem<"line">[]) => plot.dateLabels?.get(Number(item?.parsed.x));
  const options = {
    animation: false,
    maintainAspectRatio: false,
    indexAxis: isHorizontal ? "y" : "x",
    ...(isDonut ? { cutout: "62%" } : { scales: createScales(plot, colours) }),
    interaction:
      isDonut || plot.kind === "ScatterChart"
        ? { mode: "nearest", intersect: isDonut }
        : { mode: "index", intersect: false, axis: isHorizontal ? "y" : "x" },
    plugins: {
      legend: {
        display: isDonut || plot.series.length > 1,
        position: "bottom",
        labels: { color: colours.text, font, usePointStyle: true, boxWidth: 7, boxHeight: 7, padding: 14 },
      },
      tooltip: {
        backgroundColor: colours.text,
        titleColor: colours.background,
        bodyColor: colours.background,
        titleFont: font,
        bodyFont: font,
        usePointStyle: true,
        boxPadding: 4,
        padding: 8,
        callbacks: isDonut ? { label: formatWithPercentage } : plot.dateLabels ? { title: getDateTitle } : {},
      },
    },
  } as ChartOptions;
  const datasets = plot.series.map((series, index) => createDataset(series, index, plot, colours));
  return { type: CHART_TYPES[plot.kind], data: { labels: plot.labels, datasets }, options };
}
