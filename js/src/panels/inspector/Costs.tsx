import type { Totals } from "../../generated/payloads";
import { EMPTY_TOTALS, format, useChatContext, useQuery, useStyles, useUsageTracker } from "../../shared";
import type { UsageTotals } from "../../store/usageTotals";
import css from "./index.css";
import { USAGE_FIELDS } from "./usage";

/** The usage and cost table in the cost meter's popover. */
export function Costs() {
  const { isLive } = useChatContext();
  const { turns, totals: spent, context, isRemote } = useUsageTracker();
  const [allTime, loadError] = useQuery<Totals>({ type: "all_time" }, spent.rounds);
  const turn = turns.at(-1);
  const columns: [string, UsageTotals][] = [
    ["This turn", turn?.totals ?? EMPTY_TOTALS],
    ["Conversation", spent],
  ];
  if (isLive) columns.push(["All time", { ...EMPTY_TOTALS, ...allTime }]);

  const renderRow = (label: string, formatValue: (totals: UsageTotals) => string) => (
    <tr key={label} data-row={label}>
      <th scope="row">{label}</th>
      {columns.map(([name, totals]) => (
        <td key={name}>{totals.rounds ? formatValue(totals) : "–"}</td>
      ))}
    </tr>
  );
  const formatTokenCount = (totals: UsageTotals, name: string) =>
    totals.unmeteredRounds === totals.rounds
      ? format.formatInteger(null)
      : `${totals.unmeteredRounds ? "At least " : ""}${format.formatInteger(totals.usage[name] ?? 0)}`;
  return (
    <div ref={useStyles(css)}>
      <table class="atlas-sums">
        <thead>
          <tr>
            <th scope="col">Tokens</th>
            {columns.map(([name]) => (
              <th key={name} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {USAGE_FIELDS.map(([name, label]) => renderRow(label, (totals) => formatTokenCount(totals, name)))}
          {renderRow("Rounds", (totals) => format.formatInteger(totals.rounds))}
          {renderRow("Cost", format.formatTotalCost)}
        </tbody>
      </table>
      {isRemote && (
        <p class="atlas-sums-note">
          A remote agent reports usage only when a run ends, so this meter changes between runs. Its spending
          is not part of the all-time total.
        </p>
      )}
      {spent.rounds > 0 && !isRemote && (
        <ContextUsage usedTokens={context.used} windowSize={context.window} />
      )}
      <MissingUsageNote scope="This conversation" totals={spent} />
      {allTime && <MissingUsageNote scope="All time" totals={{ ...EMPTY_TOTALS, ...allTime }} />}
      {loadError && <p class="atlas-sums-note">The all-time total is unavailable. {loadError}</p>}
    </div>
  );
}

function ContextUsage({ usedTokens, windowSize }: { usedTokens: number | null; windowSize?: number }) {
  const fraction = usedTokens !== null && windowSize ? usedTokens / windowSize : null;
  const windowSizeText = windowSize ? format.formatInteger(windowSize) : "an unknown size";
  return (
    <div class="atlas-window-use">
      <span>Context window</span>
      <span>
        {usedTokens === null
          ? format.formatInteger(usedTokens)
          : `${format.formatInteger(usedTokens)} of ${windowSizeText}`}
        {fraction !== null && ` (${format.formatPercent(fraction)})`}
      </span>
      {fraction !== null && <i style={{ "--atlas-used": `${100 * fraction}%` }} />}
    </div>
  );
}

/** Explains why a total is unknown or only a lower bound. */
function MissingUsageNote({ scope, totals }: { scope: string; totals: UsageTotals }) {
  const { rounds, unmeteredRounds, unpricedRounds } = totals;
  if (!unpricedRounds && !unmeteredRounds) return null;
  const formatRoundRatio = (roundCount: number) =>
    `${format.formatInteger(roundCount)} of ${format.formatCount(rounds, "round")}`;
  const reasons = [
    unmeteredRounds > 0 && `${formatRoundRatio(unmeteredRounds)} reported no usage`,
    unpricedRounds > unmeteredRounds && `${formatRoundRatio(unpricedRounds)} had no price`,
  ];
  return (
    <p class="atlas-sums-note">
      {scope}: {reasons.filter(Boolean).join(", and ")}.
    </p>
  );
}
