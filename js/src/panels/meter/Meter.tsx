import { Gauge } from "lucide";
import { useEffect, useRef, useState } from "preact/hooks";
import { useChatContext } from "../../chat/ChatContext";
import { Icon } from "../../components/Icon";
import { LazyPanel } from "../../components/LazyPanel";
import { countTokens, EMPTY_TOTALS, getCost, getUsage } from "../../store/usageTotals";
import * as format from "./format";
import { useClock } from "./useClock";
import { useUsageTracker } from "./useUsageTracker";

const CONTEXT_WARNING_FRACTION = 0.8;

/** The cost meter button in the header. Its popover is loaded from the inspector chunk. */
export function Meter() {
  const root = useRef<HTMLDivElement>(null);
  const [isOpen, setOpen] = useState(false);
  useEffect(() => {
    if (!isOpen) return;
    const closeIfOutside = (event: Event) => setOpen(event.composedPath().includes(root.current as Element));
    document.addEventListener("pointerdown", closeIfOutside);
    return () => document.removeEventListener("pointerdown", closeIfOutside);
  }, [isOpen]);
  return (
    <div class="atlas-meter" ref={root}>
      <button
        type="button"
        class="atlas-pill"
        title="Cost meter"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
        onKeyDown={({ key }) => (key === "Escape" || key === "Tab") && setOpen(false)}
      >
        <span class="atlas-unseen">Cost meter: </span>
        <UsageSummary />
      </button>
      {isOpen && (
        <section class="atlas-costs" aria-label="Usage and cost">
          <LazyPanel chunk="inspector" name="Costs" />
        </section>
      )}
    </div>
  );
}

function UsageSummary() {
  const isWorking = useChatContext().store.isWorking.value;
  const { turns, context, isRemote } = useUsageTracker();
  const msSinceLatestEvent = useClock(isWorking);
  const turn = turns.at(-1);
  const contextFraction = context.window && context.used !== null ? context.used / context.window : null;
  const totals = turn?.totals ?? EMPTY_TOTALS;
  const [cost, tokens] = [getCost(totals), countTokens(getUsage(totals))];
  return (
    <>
      {!totals.rounds ? (
        <Icon icon={Gauge} size={14} />
      ) : totals.unpricedRounds < totals.rounds ? (
        <b>{format.formatTotalCost(totals)} </b>
      ) : (
        <span>{tokens === null ? "Usage unknown" : format.formatCost(cost)} </span>
      )}
      {isRemote && isWorking && <span class="atlas-if-room">Usage follows the run </span>}
      {tokens !== null && <span class="atlas-if-room">{format.formatTokens(tokens)} </span>}
      {contextFraction !== null && (
        <span class={`atlas-context ${contextFraction >= CONTEXT_WARNING_FRACTION ? "atlas-caution" : ""}`}>
          <i style={{ "--atlas-used": `${100 * contextFraction}%` }} />
          <span class="atlas-if-room">{format.formatPercent(contextFraction)}</span>
          <span class="atlas-unseen"> of the context window </span>
        </span>
      )}
      <span>
        {turn ? format.formatDuration(turn.activeMs + msSinceLatestEvent, isWorking) : "No usage yet"}
      </span>
    </>
  );
}
