// The catalog's functions. `openUrl` is not here: it runs only as a button's action.
import { formatDate, formatNumber } from "./formats";
import { toNumber, toText } from "./values";

type Args = Record<string, unknown>;

export interface FunctionContext {
  matches(pattern: string, text: string): boolean;
  interpolate(template: string): string;
}

const pluralRules = new Intl.PluralRules();

function isInRange(amount: number, { min, max }: Args): boolean {
  return amount >= toNumber(min ?? -Infinity) && amount <= toNumber(max ?? Infinity);
}

function isEmail(address: string): boolean {
  return address.length <= 254 && /^[^\s@]+@[^\s@.]+(\.[^\s@.]+)+$/.test(address);
}

export const FUNCTIONS: Record<string, (args: Args, context: FunctionContext) => unknown> = {
  required: ({ value }) => (Array.isArray(value) ? value.length > 0 : (value ?? "") !== ""),
  regex: ({ value, pattern }, context) => context.matches(toText(pattern), toText(value)),
  length: (args) => isInRange((Array.isArray(args.value) ? args.value : toText(args.value)).length, args),
  numeric: (args) => isInRange(toNumber(args.value), args),
  email: ({ value }) => isEmail(toText(value)),
  formatString: ({ value }, context) => context.interpolate(toText(value)),
  formatNumber: ({ value, decimals, grouping }) => formatNumber(value, { decimals, grouping }),
  formatCurrency: (args) => formatNumber(args.value, args),
  formatDate: ({ value, format }) => formatDate(value, toText(format)),
  pluralize: (args) => {
    const count = toNumber(args.value);
    // English has no "zero" plural category, so an explicit `zero` argument takes precedence.
    return toText((count === 0 ? args.zero : undefined) ?? args[pluralRules.select(count)] ?? args.other);
  },
  and: ({ values }) => Array.isArray(values) && values.every(Boolean),
  or: ({ values }) => Array.isArray(values) && values.some(Boolean),
  not: ({ value }) => !value,
};
