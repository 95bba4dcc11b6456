import { batch, signal } from "@preact/signals";
import type { LogEvent } from "../store/events";
import { Store } from "../store/Store";
import { Timeline } from "./timeline";

/** Animation frames stop in a hidden tab. Capping the frame time prevents a jump when they resume. */
const MAX_FRAME_MS = 250;

/** A playback position and the store for that position. It starts paused at the end. */
export class Playback {
  readonly duration: number;
  readonly time = signal(0);
  readonly speed = signal(1);
  readonly isPlaying = signal(false);
  /** A store cannot undo events, so seeking backwards creates a new one. */
  readonly current = signal({ store: new Store(), rewindCount: 0 });
  private readonly timeline: Timeline;
  private appliedEventCount = 0;
  private frameRequestId = 0;

  constructor(events: LogEvent[]) {
    this.timeline = new Timeline(events);
    this.duration = this.timeline.duration;
    this.time.value = this.duration;
    this.syncStore();
  }

  play(): void {
    if (this.time.value >= this.duration) this.time.value = 0;
    this.isPlaying.value = true;
    this.requestFrame();
  }

  pause(): void {
    this.isPlaying.value = false;
  }

  /** The store is updated on the next animation frame, so dragging costs at most one update per frame. */
  seek(time: number): void {
    this.time.value = time;
    this.requestFrame();
  }

  private requestFrame(): void {
    const requestedAt = performance.now();
    this.frameRequestId ||= requestAnimationFrame(() => {
      this.frameRequestId = 0;
      if (this.isPlaying.value) {
        const elapsedMs = Math.min(performance.now() - requestedAt, MAX_FRAME_MS) * this.speed.value;
        this.time.value = Math.min(this.time.value + elapsedMs, this.duration);
        if (this.time.value < this.duration) this.requestFrame();
        else this.pause();
      }
      this.syncStore();
    });
  }

  private syncStore(): void {
    const eventCount = this.timeline.countEventsUntil(this.time.peek());
    if (eventCount === this.appliedEventCount) return;
    batch(() => {
      if (eventCount < this.appliedEventCount) {
        this.current.value = { store: new Store(), rewindCount: this.current.peek().rewindCount + 1 };
        this.appliedEventCount = 0;
      }
      this.current.peek().store.applyEvents(this.timeline.events.slice(this.appliedEventCount, eventCount));
      this.appliedEventCount = eventCount;
    });
  }
}
