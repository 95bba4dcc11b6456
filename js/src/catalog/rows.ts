// Row conversion and cell formatting for tables and charts.
import { isRecord, toList, toText } from "./values";

export type Row = Record<string, unknown>;

export function toRows(value: unknown): Row[] {
  return toList(value).map((item) => (isRecord(item) ? item : { value: item }));
}

export function formatCell(value: unknown): string {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  const content = Array.isArray(value) ? value.map(toText).join(", ") : toText(value);
  // DataFrame dates are serialised as midnight timestamps.
  return content.replace(/^(\d{4}-\d\d-\d\d)T00:00:00$/, "$1");
}
