// The itinerary in shared state. A model may have written it, so any field can be missing or of any type.

import { isNumber } from "../transport/json";

export type Stop = Partial<Record<"name" | "kind" | "day" | "time", unknown>>;

export const toDisplayText = (value: unknown) =>
  typeof value === "string" || isNumber(value) ? String(value) : "";

export function getItinerary(state: unknown): { title: string; note: string; stops: (Stop | null)[] } {
  const { title, note, stops } = (state as { itinerary?: Record<string, unknown> } | null)?.itinerary ?? {};
  return { title: toDisplayText(title), note: toDisplayText(note), stops: Array.isArray(stops) ? stops : [] };
}
