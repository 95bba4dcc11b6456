import { signal } from "@preact/signals";
import type { LogEvent } from "./events";
import { type Operation, patchJson } from "./patchJson";

type StateEvent = Extract<LogEvent, { type: "STATE_SNAPSHOT" | "STATE_DELTA" }>;

/** The shared state and its value before the last event. Unchanged subtrees keep their identity. */
export class SharedState {
  readonly current = signal<unknown>({});
  /** The number of state events applied. */
  readonly changeCount = signal(0);
  previous: unknown = {};
  private pendingEvents: StateEvent[] = [];

  enqueueEvent(event: StateEvent): void {
    this.pendingEvents.push(event);
  }

  applyPendingEvents(): void {
    const events = this.pendingEvents;
    if (!events.length) return;
    this.pendingEvents = [];
    this.previous = applyStateEvents(this.current.peek(), events.slice(0, -1));
    this.current.value = applyStateEvents(this.previous, events.slice(-1));
    this.changeCount.value = this.changeCount.peek() + events.length;
  }
}

function applyStateEvents(state: unknown, events: StateEvent[]): unknown {
  const operations = events.flatMap((event): Operation[] =>
    event.type === "STATE_SNAPSHOT" ? [{ op: "replace", path: "", value: event.snapshot }] : event.delta,
  );
  return patchJson(state, operations);
}
