// Number formatting for the meter and the inspector. `null` means unknown.

import type { Totals } from "../../generated/payloads";

const UNKNOWN = "Unknown";
const compactFormatter = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** Uses four decimals below $1, so that a small amount is not displayed as zero. */
export function formatDollars(usd: number | null): string {
  if (usd === null) return UNKNOWN;
  if (usd > 0 && usd < 0.0001) return "<$0.0001";
  return `$${usd.toFixed(usd === 0 || usd >= 1 ? 2 : 4)}`;
}

/** Formats the cost of `rounds` rounds. If some are unpriced, `usd` is a lower bound. */
export function formatTotalCost({ usd, rounds, unpricedRounds }: Totals): string {
  if (unpricedRounds === rounds) return UNKNOWN;
  return unpricedRounds ? `At least ${formatDollars(usd < 0.0001 ? 0 : usd)}` : formatDollars(usd);
}

export function formatInteger(count: number | null): string {
  return count === null ? UNKNOWN : count.toLocaleString("en");
}

export function formatTokens(count: number | null): string {
  return count === null ? "Tokens unknown" : `${compactFormatter.format(count).replace("K", "k")} tokens`;
}

export function formatCost(usd: number | null): string {
  return usd === null ? "Cost unknown" : formatDollars(usd);
}

export function formatCount(count: number, noun: string): string {
  return `${formatInteger(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatPercent(fraction: number): string {
  return fraction > 0 && fraction < 0.01 ? "<1%" : `${Math.round(100 * fraction)}%`;
}

/** Uses whole seconds if `isRunning`, to avoid flicker. */
export function formatDuration(milliseconds: number, isRunning = false): string {
  const seconds = Math.floor(milliseconds / 1000);
  if (seconds >= 3600) return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} m`;
  if (seconds >= 60) return `${Math.floor(seconds / 60)} m ${seconds % 60} s`;
  if (isRunning) return `${seconds} s`;
  return seconds ? `${(milliseconds / 1000).toFixed(1)} s` : `${Math.round(milliseconds)} ms`;
}
