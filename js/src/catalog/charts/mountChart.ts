import {
  ArcElement,
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  DoughnutController,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  ScatterController,
  Tooltip,
} from "chart.js";
import { readThemeColours } from "./colours";
import { createChartConfig } from "./configure";
import type { Plot } from "./plot";

Chart.register(BarController, DoughnutController, LineController, ScatterController);
Chart.register(
  ArcElement,
  BarElement,
  LineElement,
  PointElement,
  CategoryScale,
  LinearScale,
  Legend,
  Tooltip,
);

export function mountChart(canvas: HTMLCanvasElement) {
  let chart: Chart | undefined;
  let currentPlot: Plot | undefined;

  function renderPlot(plot: Plot): void {
    const config = createChartConfig(plot, readThemeColours(canvas));
    if (chart && plot.kind === currentPlot?.kind) {
      Object.assign(chart, { data: config.data, options: config.options }).update();
    } else {
      chart?.destroy();
      chart = new Chart(canvas, config);
    }
    currentPlot = plot;
  }

  // The canvas's `color` has a CSS transition, so a theme change fires `transitionend`.
  canvas.ontransitionend = () => currentPlot && renderPlot(currentPlot);
  return { renderPlot, destroy: () => chart?.destroy() };
}
