// The frontend's JSON codec. Numbers that a double cannot represent round-trip without loss.

declare global {
  interface JSON {
    rawJSON(literal: string): object;
  }
}

/** Converts to the nearest double in arithmetic, and to the exact literal as a string or JSON. */
export class ExactNumber extends Number {
  readonly #literal: string;

  constructor(literal: string) {
    super(literal);
    this.#literal = literal;
  }

  override toString(): string {
    return this.#literal;
  }

  toJSON(): object {
    return JSON.rawJSON(this.#literal);
  }
}

export const isNumber = (value: unknown): value is number | ExactNumber =>
  typeof value === "number" || value instanceof ExactNumber;

/** Whether `value` is an array or a JSON object. */
export const isContainer = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !isNumber(value);

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  isContainer(value) && !Array.isArray(value);

const NUMBER = /^-?(\d+)(?:\.(\d+))?(?:e([+-]?\d+))?$/i;
// A double preserves every literal with at most 15 digits and an exponent of at most two digits.
const LONG_LITERALS = /[:,[\s]-?\d(?:[\d.]{15}|[\d.]*e[+-]?\d{3})[\d.e+-]*/gi;

/** Whether `value` is a number or a numeric string, such as a serialised Python `Decimal`. */
export const isNumeric = (value: unknown) =>
  isNumber(value) || (typeof value === "string" && NUMBER.test(value));

/** The significant digits of a literal, and the power of ten just above the first. */
function normalizeLiteral(literal: string): [digits: string, magnitude: number] {
  const [, integer = "", fraction = "", exponent = "0"] = NUMBER.exec(literal) ?? [];
  const digits = (integer + fraction).replace(/^0+/, "");
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return end ? [digits.slice(0, end), digits.length - fraction.length + Number(exponent)] : ["", -Infinity];
}

function isRoundedByDouble(literal: string): boolean {
  const value = Number(literal);
  if (/^-?\d+$/.test(literal)) return !Number.isSafeInteger(value);
  return String(normalizeLiteral(literal)) !== String(normalizeLiteral(String(value)));
}

/** Compares two values that satisfy `isNumeric`, at full precision. */
export function compareNumbers(first: unknown, second: unknown): number {
  const difference = Number(first) - Number(second);
  if (difference) return difference;
  const [[a, aMagnitude], [b, bMagnitude]] = [
    normalizeLiteral(String(first)),
    normalizeLiteral(String(second)),
  ];
  return (
    (String(first).startsWith("-") ? -1 : 1) * (aMagnitude - bMagnitude || Number(a > b) - Number(a < b))
  );
}

function reviveNumber(_: string, value: unknown, context?: { source?: string }): unknown {
  const literal = typeof value === "number" && context?.source;
  return literal && isRoundedByDouble(literal) ? new ExactNumber(literal) : value;
}

export function parseJson<Value = unknown>(text: string): Value {
  // A reviver makes parsing several times slower, so it runs only where it is needed.
  for (const [match] of ` ${text}`.matchAll(LONG_LITERALS)) {
    if (isRoundedByDouble(match.slice(1))) return JSON.parse(text, reviveNumber);
  }
  return JSON.parse(text);
}

export function tryParseJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** Serialises `value` for Python. A missing value becomes null. */
export function encodeJson(value: unknown): string {
  return JSON.stringify(value, (_, item) => {
    if (typeof item === "bigint") return JSON.rawJSON(String(item));
    // Without an exponent, Python would read a large double as an integer of another value.
    return Number.isInteger(item) && !Number.isSafeInteger(item)
      ? JSON.rawJSON(item.toExponential())
      : (item ?? null);
  });
}
