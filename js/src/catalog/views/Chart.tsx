import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { loadChunk } from "../../shared";
import { type ChartName, createPlot, type Plot, summarizePlot } from "../charts/plot";
import { ErrorNotice } from "../Notices";
import { toRows } from "../rows";
import type { ViewProps } from "../types";
import { getErrorMessage, toText } from "../values";
import { Table } from "./DataTable";

type Charts = typeof import("../../entries/chunks/charts");

export function Chart({ props, instance }: ViewProps<ChartName>) {
  const [isTableOpen, setTableOpen] = useState(false);
  const rows = useMemo(() => toRows(props.data), [props.data]);
  const plot = createPlot(instance.definition.component as ChartName, props, rows);
  const title = toText(props.title);
  return (
    <>
      {title && <div class="atlas-ui-title">{title}</div>}
      {rows.length === 0 ? (
        <div class="atlas-ui-empty">No data</div>
      ) : (
        <>
          <Canvas plot={plot} label={summarizePlot(plot, title)} />
          {plot.note && <div class="atlas-ui-note">{plot.note}</div>}
          <details onToggle={(event) => setTableOpen(event.currentTarget.open)}>
            <summary>Data</summary>
            {isTableOpen && <Table rows={rows} columns={plot.keys.map((key) => ({ key }))} />}
          </details>
        </>
      )}
    </>
  );
}

function Canvas({ plot, label }: { plot: Plot; label: string }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [chart, setChart] = useState<ReturnType<Charts["mountChart"]>>();
  const [errorMessage, setErrorMessage] = useState<string>();

  useEffect(() => {
    let isMounted = true;
    loadChunk<Charts>("charts")
      .then(({ mountChart }) => isMounted && canvas.current && setChart(mountChart(canvas.current)))
      .catch((error) => setErrorMessage(getErrorMessage(error)));
    return () => {
      isMounted = false;
    };
  }, []);
  useEffect(() => chart?.destroy, [chart]);
  useEffect(() => chart?.renderPlot(plot), [chart, plot]);

  if (errorMessage) return <ErrorNotice>{`The chart cannot be drawn. ${errorMessage}`}</ErrorNotice>;
  const height = plot.kind === "HorizontalBarChart" ? Math.min(640, 70 + plot.labels.length * 28) : 230;
  return (
    <div
      class="atlas-ui-plot"
      style={{ height: `${height}px` }}
      role="img"
      aria-label={label}
      aria-busy={!chart}
    >
      <canvas ref={canvas} />
    </div>
  );
}
