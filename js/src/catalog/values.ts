// Type guards and conversions for unvalidated values.
import type { Binding, Call } from "../generated/catalog";
import { isContainer, isNumber, isRecord } from "../shared";

export { isRecord };

export function isBinding(value: unknown): value is Binding {
  return isRecord(value) && typeof value.path === "string" && Object.keys(value).length === 1;
}

export function isCall(value: unknown): value is Call {
  return isRecord(value) && typeof value.call === "string" && isRecord(value.args);
}

/** Returns `container[key]`, ignoring inherited properties. */
export function getOwnProperty<Value = unknown>(container: unknown, key: string): Value | undefined {
  const hasKey = isContainer(container) && Object.hasOwn(container, key);
  return hasKey ? (container as Record<string, Value>)[key] : undefined;
}

export function toText(value: unknown): string {
  if (value === undefined || value === null) return "";
  return isContainer(value) ? JSON.stringify(value) : String(value);
}

/** Returns NaN unless `value` is a number or a numeric string. */
export function toNumber(value: unknown): number {
  if (isNumber(value)) return Number(value);
  return typeof value === "string" && value.trim() ? Number(value) : Number.NaN;
}

export function toList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function getErrorMessage(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).slice(0, 300);
}
