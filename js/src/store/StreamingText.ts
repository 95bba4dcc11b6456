import { signal } from "@preact/signals";
import type { TextSource } from "../markdown/Markdown";

type Listener = (delta: string, finished: boolean) => void;

/** A message's text. Listeners receive only deltas, so no text is processed twice. */
export class StreamingText implements TextSource {
  readonly isBlank = signal(true);
  readonly isFinished = signal(false);
  text = "";
  private readonly listeners = new Set<Listener>();

  static fromString(text: string): StreamingText {
    const completeText = new StreamingText();
    completeText.append(text, true);
    return completeText;
  }

  append(delta: string, finished = false): void {
    this.text += delta;
    if (/\S/.test(delta)) this.isBlank.value = false;
    this.isFinished.value = finished;
    for (const listener of this.listeners) listener(delta, finished);
  }

  subscribe(listener: Listener): () => void {
    listener(this.text, this.isFinished.peek());
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}
