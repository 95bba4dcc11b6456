import { useMemo, useState } from "preact/hooks";
import { format, useChatContext, useClock, useUsageTracker } from "../../../shared";
import type { LogEvent } from "../../../store/events";
import type { TurnEntry } from "../../../store/UsageTracker";
import { Details } from "../Details";
import { VirtualList } from "../VirtualList";
import { createTimeAxis } from "./axis";
import { renderStepRow } from "./renderStepRow";
import { StepDetails } from "./StepDetails";
import { formatFinishReason } from "./statuses";
import { type Step, TurnSteps } from "./TurnSteps";

export function Waterfall() {
  const { events } = useChatContext().store.log;
  const { turns } = useUsageTracker();
  const [selectedTurnIndex, setSelectedTurnIndex] = useState(-1);
  const turn = turns[selectedTurnIndex] ?? turns.at(-1);
  // The latest turn's prompt may arrive after the turn starts, so it is a dependency of `options`.
  const latestPrompt = turns.length && getPromptPreview(turns.at(-1) as TurnEntry, events);
  const options = useMemo(
    () =>
      turns.map((entry, index) => (
        <option key={entry.startIndex} value={index}>
          Turn {index + 1}: {getPromptPreview(entry, events)}
        </option>
      )),
    [turns, turns.length, latestPrompt],
  );
  if (!turn) return <p class="atlas-nothing">Rounds and tool calls appear here once a turn starts.</p>;
  return (
    <>
      <div class="atlas-toolbar">
        <select
          class="atlas-input atlas-turn-picker"
          aria-label="Turn"
          value={turns[selectedTurnIndex] ? selectedTurnIndex : -1}
          onChange={({ currentTarget }) => setSelectedTurnIndex(Number(currentTarget.value))}
        >
          <option value={-1}>Latest turn</option>
          {options}
        </select>
        <small>{formatFinishReason(turn.finishReason)}</small>
      </div>
      <Steps key={turn.startIndex} turn={turn} />
    </>
  );
}

function Steps({ turn }: { turn: TurnEntry }) {
  const { events } = useChatContext().store.log;
  useUsageTracker();
  const { steps, elapsed } = useMemo(() => new TurnSteps(events, turn), [events, turn]).readNewEvents();
  const now = elapsed + useClock(turn.endIndex === undefined);
  const [selectedIndex, setSelectedIndex] = useState(-1);
  const { span, ticks } = createTimeAxis(now);
  const step = steps[selectedIndex];
  return (
    <div class="atlas-panes">
      <div class="atlas-waterfall" style={{ "--atlas-ticks": ticks.length }}>
        <div class="atlas-axis" aria-hidden="true">
          <div>
            {ticks.map((tick) => (
              <span key={tick}>{tick}</span>
            ))}
          </div>
        </div>
        <VirtualList
          label={`${format.formatCount(steps.length, "step")} of the turn`}
          rowCount={steps.length}
          rowHeight={34}
          renderRow={(index) => renderStepRow(steps[index] as Step, now, span)}
          selectedIndex={step ? selectedIndex : -1}
          onSelect={setSelectedIndex}
          autoScroll={turn.endIndex === undefined}
        />
      </div>
      {step && (
        <Details key={selectedIndex} title={step.name} onClose={() => setSelectedIndex(-1)}>
          <StepDetails step={{ ...step }} />
        </Details>
      )}
    </div>
  );
}

/** Returns the start of the turn's prompt, or "(continued)" for a continuation turn, which has none. */
function getPromptPreview({ startIndex: start }: TurnEntry, events: LogEvent[]): string {
  const [startEvent, contentEvent] = events.slice(start + 1, start + 3);
  if (startEvent?.type !== "TEXT_MESSAGE_START" || startEvent.role !== "user") return "(continued)";
  const text =
    startEvent.metadata?.atlas.shown ??
    (contentEvent?.type === "TEXT_MESSAGE_CONTENT" ? contentEvent.delta : "");
  return text.slice(0, 60);
}
