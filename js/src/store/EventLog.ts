import { signal } from "@preact/signals";
import type { LogEvent } from "./events";

type Delta = Extract<LogEvent, { delta: string }>;

const isDelta = (event?: LogEvent): event is Delta =>
  event !== undefined && "delta" in event && typeof event.delta === "string";
const getOwnerId = (delta: Delta) => ("toolCallId" in delta ? delta.toolCallId : delta.messageId);

/** All received events. As in Python, consecutive deltas of a message are merged to save memory. */
export class EventLog {
  /** Mutated in place. */
  readonly events: LogEvent[] = [];
  /** Merged deltas do not change it, so its subscribers do not run for each token. */
  readonly length = signal(0);
  /** Incremented on every batch, including batches of merged deltas. */
  readonly revision = signal(0);
  /** The newest timestamp. */
  latestTimestamp = 0;
  private lastEventReceivedAt = 0;

  append(event: LogEvent): void {
    const last = this.events.at(-1);
    if (
      isDelta(event) &&
      isDelta(last) &&
      last.type === event.type &&
      getOwnerId(last) === getOwnerId(event)
    ) {
      last.delta += event.delta;
      return;
    }
    this.latestTimestamp = event.timestamp ?? this.latestTimestamp;
    // Copy the event: merging mutates it, and a replay applies the same events again.
    this.events.push({ ...event, timestamp: this.latestTimestamp });
  }

  notifySubscribers(): void {
    if (this.events.length > this.length.peek()) this.lastEventReceivedAt = performance.now();
    this.length.value = this.events.length;
    this.revision.value = this.revision.peek() + 1;
  }

  /** Measured on the browser's clock, which may differ from the kernel's. */
  get msSinceLastEvent(): number {
    return performance.now() - this.lastEventReceivedAt;
  }
}
