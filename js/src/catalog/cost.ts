// Estimates rendering cost. A component count is insufficient: a template can repeat a chart or large text.
import { useLayoutEffect, useRef } from "preact/hooks";
import { MAX_COST } from "./limits";
import type { SurfaceModel } from "./SurfaceModel";
import { isRecord } from "./values";

const CHARACTERS_PER_UNIT = 50;
const ROWS_PER_UNIT = 10;

export function estimateSize(value: unknown): number {
  if (typeof value === "string") return value.length / CHARACTERS_PER_UNIT;
  if (Array.isArray(value))
    return value.reduce((sum: number, item) => sum + estimateSize(item), value.length / 2);
  return isRecord(value) ? estimateSize(Object.values(value)) : 0;
}

export function estimateCost(type: string, props: Record<string, unknown>): number {
  const { rows, data, children: _, ...otherProps } = props;
  const table = rows ?? data;
  const rowCost = Array.isArray(table) ? table.length / ROWS_PER_UNIT : 0;
  return Object.values(otherProps).reduce(
    (sum: number, value) => sum + estimateSize(value),
    getBaseCost(type) + rowCost,
  );
}

function getBaseCost(type: string): number {
  if (type.endsWith("Chart")) return 1_000;
  return type === "DataTable" ? 500 : 1;
}

/** Adds `cost` to `surface` while the component is mounted. Throws if the card exceeds MAX_COST. */
export function useCost(surface: SurfaceModel, cost: number): void {
  const contribution = useRef({ surfaceTotal: surface.renderCost, cost: 0 }).current;
  contribution.surfaceTotal.cost += cost - contribution.cost;
  contribution.cost = cost;
  useLayoutEffect(
    () => () => {
      contribution.surfaceTotal.cost -= contribution.cost;
    },
    [contribution],
  );
  assertWithinBudget(surface);
}

export function assertWithinBudget(surface: SurfaceModel): void {
  const total = surface.card.surfaces.peek().reduce((sum, { renderCost: spent }) => sum + spent.cost, 0);
  if (total > MAX_COST) throw new Error("It holds too much to draw.");
}
