// Computes the playback time of each event in a recording.
import type { LogEvent } from "../store/events";

const MAX_GAP_MS = 2000;
/** The minimum delay before these events, since scripted or cached replies are too fast to follow. */
const MIN_GAP_MS = new Map([
  ["TEXT_MESSAGE_START", 150],
  ["TOOL_CALL_START", 150],
  ["TOOL_CALL_RESULT", 150],
  ["INTERRUPT_RESUMED", 1000],
]);

type Mark = [elapsedMs: number, characters: number];

export class Timeline {
  /** The log, with merged deltas split again. */
  readonly events: LogEvent[] = [];
  duration = 0;
  private readonly times: number[] = [];
  private lastTimestamp: number | undefined;

  constructor(log: LogEvent[]) {
    for (const event of log) {
      const marks = (event.metadata?.atlas as { marks?: Mark[] } | undefined)?.marks;
      if (marks && "delta" in event && typeof event.delta === "string") {
        // Python counts code points.
        const characters = Array.from(event.delta);
        [[0, 0] as Mark, ...marks].forEach(([elapsed, start], index) => {
          const delta = characters.slice(start, marks[index]?.[1]).join("");
          this.addEvent({ ...event, delta } as LogEvent, event.timestamp + elapsed);
        });
      } else this.addEvent(event, event.timestamp);
    }
  }

  /** Returns the number of events at or before `time`. */
  countEventsUntil(time: number): number {
    let [low, high] = [0, this.times.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.times[middle] as number) <= time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private addEvent(event: LogEvent, timestamp: number): void {
    const recordedGapMs = timestamp - (this.lastTimestamp ?? timestamp) || 0;
    const minGapMs = MIN_GAP_MS.get(event.type === "CUSTOM" ? event.name : event.type) ?? 0;
    this.duration += Math.min(Math.max(recordedGapMs, minGapMs), MAX_GAP_MS);
    this.lastTimestamp = timestamp;
    this.events.push(event);
    this.times.push(this.duration);
  }
}
