// Usage and cost totals over rounds. The rules match `TurnRecord` in Python.
import type { RoundOutcome, Spending, Totals } from "../generated/payloads";

export type UsageTotals = Spending;

export const EMPTY_TOTALS: UsageTotals = {
  usage: {},
  usd: 0,
  rounds: 0,
  unpricedRounds: 0,
  unmeteredRounds: 0,
};

export function addTotals(first: UsageTotals, second: UsageTotals): UsageTotals {
  const sums = Object.entries(second.usage).map(([name, count]) => [name, count + (first.usage[name] ?? 0)]);
  return {
    usage: { ...first.usage, ...Object.fromEntries(sums) },
    usd: first.usd + second.usd,
    rounds: first.rounds + second.rounds,
    unpricedRounds: first.unpricedRounds + second.unpricedRounds,
    unmeteredRounds: first.unmeteredRounds + second.unmeteredRounds,
  };
}

export function addRound(totals: UsageTotals, { usage, cost }: RoundOutcome): UsageTotals {
  const [unpricedRounds, unmeteredRounds] = [Number(cost === null), Number(usage === null)];
  return addTotals(totals, {
    usage: usage ?? {},
    usd: cost ?? 0,
    rounds: 1,
    unpricedRounds,
    unmeteredRounds,
  });
}

/** Null if any round's usage is unknown, since the total would be too low. `getCost` does the same. */
export function getUsage(totals: UsageTotals): Totals["usage"] | null {
  return totals.rounds && !totals.unmeteredRounds ? totals.usage : null;
}

export function getCost(totals: UsageTotals): number | null {
  return totals.rounds && !totals.unpricedRounds ? totals.usd : null;
}

/** Input plus output tokens, which already include cached and reasoning tokens. */
export function countTokens(usage: Totals["usage"] | null): number | null {
  return usage && (usage.input_tokens ?? 0) + (usage.output_tokens ?? 0);
}
