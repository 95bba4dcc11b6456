import { signal } from "@preact/signals";
import { type Attachment, Attachments } from "./Attachments";
import type { ChatContextValue } from "./ChatContext";

interface Message {
  text: string;
  images: Attachment[];
}

/** The text and attachments that Python has not accepted yet. A failed send restores them to the draft. */
export class Outbox {
  readonly draft = signal("");
  readonly sending = signal<Message[]>([]);
  readonly sendCount = signal(0);
  readonly errorMessage = signal("");
  readonly attachments = new Attachments(this.errorMessage);
  /** Recent messages with images, retained so that `stopTurn` can restore their attachments. */
  private messagesWithImages: Message[] = [];

  constructor(private readonly context: ChatContextValue) {}

  sendDraft(): void {
    const [text, images] = [this.draft.value.trim(), this.attachments.ready.value];
    this.draft.value = "";
    this.attachments.ready.value = [];
    this.sendMessage(text, images);
  }

  async sendMessage(text: string, images: Attachment[] = []): Promise<void> {
    const message = { text, images };
    const maxQueuedCount = this.queued.length + this.sending.value.length + 1;
    if (images.length) this.messagesWithImages = [...this.messagesWithImages.slice(-maxQueuedCount), message];
    this.errorMessage.value = "";
    this.sendCount.value++;
    this.sending.value = [...this.sending.value, message];
    try {
      await Promise.all([
        // Send a copy, since a host may transfer and detach the buffer.
        ...images.map(({ bytes }) => this.context.sendAction({ type: "attach" }, [bytes.slice(0)])),
        this.context.sendAction({ type: "say", text, images: images.map(({ name }) => name) }),
      ]);
    } catch (error) {
      this.errorMessage.value = (error as Error).message;
      this.restoreToDraft([message]);
    }
    this.sending.value = this.sending.value.filter((other) => other !== message);
  }

  /** Stopping also discards the queued prompts, so they are restored to the draft. */
  stopTurn(): void {
    for (const { text, images } of [...this.queued].reverse()) {
      const index = images ? this.messagesWithImages.map((sent) => sent.text).lastIndexOf(text) : -1;
      this.restoreToDraft(index < 0 ? [{ text, images: [] }] : this.messagesWithImages.splice(index, 1));
    }
    this.context.sendAction({ type: "stop" }).catch((error: Error) => {
      this.errorMessage.value = error.message;
    });
  }

  private get queued() {
    return this.context.info.value?.queued ?? [];
  }

  private restoreToDraft(messages: Message[]): void {
    const { ready } = this.attachments;
    this.draft.value = [...messages.map(({ text }) => text), this.draft.value].filter(Boolean).join("\n");
    ready.value = [...messages.flatMap(({ images }) => images), ...ready.value];
  }
}
