import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { format, useChatContext } from "../../../shared";
import type { LogEvent } from "../../../store/events";
import { Details, formatJson, Verbatim } from "../Details";
import { type Row, VirtualList } from "../VirtualList";
import { EVENT_KINDS, getEventKind, getEventName, isFailure, summarizeEvent } from "./describe";
import { EventSearch } from "./EventSearch";

const timeFormatter = new Intl.DateTimeFormat("en-GB", {
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  fractionalSecondDigits: 3,
});

export function Events() {
  const { log, isRunning } = useChatContext().store;
  const { events, revision } = log;
  void revision.value;
  const [text, setText] = useState("");
  const [kind, setKind] = useState("");
  const [selectedEventIndex, setSelectedEventIndex] = useState(-1);
  const search = useMemo(() => new EventSearch(events, text, kind), [events, text, kind]);
  const isComplete = useIncrementalSearch(search);
  const { matchIndices } = search;
  const selectedRowIndex = selectedEventIndex < 0 ? -1 : matchIndices.indexOf(selectedEventIndex);
  const event = selectedRowIndex < 0 ? undefined : events[selectedEventIndex];
  const total = format.formatCount(events.length, "event");
  return (
    <>
      <div class="atlas-toolbar">
        <input
          type="search"
          class="atlas-input"
          aria-label="Filter events"
          placeholder="Filter events"
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
        <select
          class="atlas-input"
          aria-label="Kind of event"
          value={kind}
          onChange={({ currentTarget }) => setKind(currentTarget.value)}
        >
          <option value="">All kinds</option>
          {EVENT_KINDS.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <small role={text || kind ? "status" : undefined} aria-live={isRunning.value ? "off" : undefined}>
          {!isComplete
            ? "Searching…"
            : text || kind
              ? `${format.formatInteger(matchIndices.length)} of ${total}`
              : total}
        </small>
      </div>
      <div class="atlas-panes">
        {isComplete && matchIndices.length === 0 ? (
          <p class="atlas-nothing">{events.length ? "No event matches." : "Nothing has happened yet."}</p>
        ) : (
          <VirtualList
            key={`${kind} ${text}`}
            label="Events"
            rowCount={matchIndices.length}
            rowHeight={26}
            renderRow={(rowIndex) => renderEventRow(events, matchIndices[rowIndex] as number)}
            selectedIndex={selectedRowIndex}
            onSelect={(rowIndex) => setSelectedEventIndex(matchIndices[rowIndex] ?? -1)}
            autoScroll
          />
        )}
        {event && (
          <Details
            key={selectedEventIndex}
            title={getEventName(event)}
            onClose={() => setSelectedEventIndex(-1)}
          >
            <Verbatim label={`Event ${format.formatInteger(selectedEventIndex)}`} text={formatJson(event)} />
          </Details>
        )}
      </div>
    </>
  );
}

/** Scans one slice of `search` per render, and schedules renders until it is complete. */
function useIncrementalSearch(search: EventSearch): boolean {
  const [, forceRender] = useState(0);
  const isComplete = search.scanSlice();
  useLayoutEffect(() => {
    if (isComplete) return;
    const timer = setTimeout(() => forceRender((count) => count + 1));
    return () => clearTimeout(timer);
  });
  return isComplete;
}

function renderEventRow(events: LogEvent[], index: number): Row {
  const event = events[index] as LogEvent;
  const date = new Date(event.timestamp);
  return {
    class: `atlas-event atlas-of-${isFailure(event) ? "errors" : getEventKind(event).toLowerCase()}`,
    children: (
      <>
        <span class="atlas-event-number">{index}</span>
        <time>{date.getTime() ? timeFormatter.format(date) : "–"}</time>
        <b>{getEventName(event)}</b>
        <span class="atlas-gist">{summarizeEvent(event)}</span>
      </>
    ),
  };
}
