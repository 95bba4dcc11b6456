import { signal } from "@preact/signals";
import type { ImageContent } from "../generated/payloads";
import type { PromptItem, TextPartItem } from "./items";
import { StreamingText } from "./StreamingText";

export function createPromptItem(text: StreamingText, displayText?: string): PromptItem {
  return { kind: "prompt", text, displayText, images: signal([]) };
}

export function createTextPartItem(
  text: StreamingText,
  isReasoning: boolean,
  startedAt: number,
): TextPartItem {
  return { kind: "passage", text, isReasoning: signal(isReasoning), startedAt, seconds: 0 };
}

/** The prompts and text parts that are still streaming, by message ID. */
export class OpenMessages {
  private readonly itemsById = new Map<string, TextPartItem | PromptItem>();

  startPrompt(id: string, displayText?: string): PromptItem {
    const prompt = createPromptItem(new StreamingText(), displayText);
    this.itemsById.set(id, prompt);
    return prompt;
  }

  startTextPart(id: string, isReasoning: boolean, timestamp: number): TextPartItem {
    const textPart = createTextPartItem(new StreamingText(), isReasoning, timestamp);
    this.itemsById.set(id, textPart);
    return textPart;
  }

  appendText(id: string, delta: string): void {
    this.itemsById.get(id)?.text.append(delta);
  }

  /** Returns false if no open prompt has this `id`. */
  addImages(id: string, images: ImageContent[]): boolean {
    const prompt = this.itemsById.get(id);
    if (prompt?.kind !== "prompt") return false;
    prompt.images.value = [...prompt.images.value, ...images];
    return true;
  }

  endMessage(id: string, timestamp: number): void {
    const message = this.itemsById.get(id);
    this.itemsById.delete(id);
    if (message?.kind === "passage") message.seconds = (timestamp - message.startedAt) / 1000;
    message?.text.append("", true);
  }
}
