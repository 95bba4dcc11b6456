import { type Signal, signal } from "@preact/signals";
import { prepareImage } from "./prepareImage";

export interface Attachment {
  name: string;
  bytes: ArrayBuffer;
}

const MAX_IMAGE_COUNT = 4;

/** The images to send with the next message. */
export class Attachments {
  readonly ready = signal<Attachment[]>([]);
  readonly preparingCount = signal(0);
  private queue = Promise.resolve();

  constructor(private readonly errorMessage: Signal<string>) {}

  /** Processes `files` sequentially, to preserve their order and keep only one full-size image in memory. */
  addFiles(files: File[]): void {
    this.errorMessage.value = "";
    this.preparingCount.value += files.length;
    for (const file of files) this.queue = this.queue.then(() => this.prepareFile(file));
  }

  remove(attachment: Attachment): void {
    this.ready.value = this.ready.value.filter((other) => other !== attachment);
  }

  private async prepareFile(file: File): Promise<void> {
    try {
      if (this.ready.value.length >= MAX_IMAGE_COUNT)
        throw new Error(`a message takes up to ${MAX_IMAGE_COUNT} images`);
      const bytes = await (await prepareImage(file)).arrayBuffer();
      this.ready.value = [...this.ready.value, { name: file.name, bytes }];
    } catch (error) {
      this.errorMessage.value += `${file.name} was not attached: ${(error as Error).message}. `;
    }
    this.preparingCount.value--;
  }
}
