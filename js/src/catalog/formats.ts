import { format, isValid, parseISO } from "date-fns";
import { isNumber, isNumeric } from "../shared";
import { toNumber, toText } from "./values";

// Cached because constructing a formatter is much slower than calling one.
const formatters = new Map<string, Intl.NumberFormat>();

interface NumberStyle {
  currency?: unknown;
  decimals?: unknown;
  grouping?: unknown;
}

const MAX_FRACTION_DIGITS = 100; // Intl's limit

/** Rounds only if `currency` or `decimals` is set. Returns "" for a missing or non-numeric `value`. */
export function formatNumber(value: unknown, { currency, decimals, grouping }: NumberStyle = {}): string {
  if (!Number.isFinite(toNumber(value))) return isNumber(value) ? toText(value) : "";
  const literal = (isNumeric(value) ? toText(value) : String(toNumber(value))) as Intl.StringNumericLiteral;
  const digits = toNumber(decimals);
  const isRounded = !!currency || digits >= 0;
  if (!isRounded && /e/i.test(literal)) return literal;
  const fractionLength = literal.split(".")[1]?.length ?? 0;
  if (!isRounded && fractionLength > MAX_FRACTION_DIGITS) return literal;
  const options: Intl.NumberFormatOptions = {
    useGrouping: grouping !== false,
    ...(currency ? { style: "currency", currency: toText(currency) } : {}),
    ...(isRounded ? {} : { minimumFractionDigits: fractionLength }),
    ...(digits >= 0 ? { minimumFractionDigits: digits, maximumFractionDigits: digits } : {}),
  };
  const key = JSON.stringify(options);
  const formatter = formatters.get(key) ?? new Intl.NumberFormat(undefined, options);
  formatters.set(key, formatter);
  return formatter.format(literal);
}

/** Parses ISO 8601 or milliseconds. A value without a time zone is local, so a date never shifts by a day. */
export function parseDate(value: unknown): Date | undefined {
  const dateText = toText(value).slice(0, 40);
  const date =
    typeof value === "number" ? new Date(value) : parseISO(dateText.replace(/^(?=\d\d:)/, "2000-01-01T"));
  return isValid(date) ? date : undefined;
}

export function formatDate(value: unknown, pattern: string): string {
  const date = parseDate(value);
  if (!date || !pattern) return toText(value);
  // Y (week-numbering year) and D (day of year) are usually mistakes for y and d.
  const normalizedPattern = pattern
    .slice(0, 200)
    .replace(/'[^']*'|[YD]/g, (token) => (token.length > 1 ? token : token.toLowerCase()));
  return format(date, normalizedPattern);
}
