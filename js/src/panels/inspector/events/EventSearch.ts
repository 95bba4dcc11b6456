import type { LogEvent } from "../../../store/events";
import { getEventKind } from "./describe";

const TIME_SLICE_MS = 12;
const EVENTS_BETWEEN_CLOCK_CHECKS = 64;

/** Finds the events of `kind` that contain `text`. Scans in time slices to keep input responsive. */
export class EventSearch {
  /** Indexes in the log. */
  readonly matchIndices: number[] = [];
  private readonly query: string;
  private nextIndex = 0;

  constructor(
    private readonly events: LogEvent[],
    text: string,
    private readonly kind: string,
  ) {
    // Events are searched as JSON, so `text` is JSON-escaped too.
    this.query = JSON.stringify(text.trim().toLowerCase()).slice(1, -1);
  }

  /** Returns whether it reached the end of the log. */
  scanSlice(): boolean {
    // Rescan the last event: a delta appended to it may have made it match.
    if (this.nextIndex > 0 && this.matchIndices.at(-1) !== this.nextIndex - 1) this.nextIndex--;
    const deadline = this.query ? performance.now() + TIME_SLICE_MS : Number.POSITIVE_INFINITY;
    while (this.nextIndex < this.events.length) {
      if (this.matches(this.events[this.nextIndex] as LogEvent)) this.matchIndices.push(this.nextIndex);
      if (++this.nextIndex % EVENTS_BETWEEN_CLOCK_CHECKS === 0 && performance.now() > deadline) break;
    }
    return this.nextIndex === this.events.length;
  }

  private matches(event: LogEvent): boolean {
    if (this.kind && getEventKind(event) !== this.kind) return false;
    return !this.query || JSON.stringify(event).toLowerCase().includes(this.query);
  }
}
