import { batch, signal } from "@preact/signals";
import type { Batch, ChatInfo } from "../generated/payloads";
import type { LogEvent } from "../store/events";
import { Store } from "../store/Store";
import { parseJson } from "./json";
import type { Action, ResponseData, RpcChannel } from "./RpcChannel";

// Losing the last batch leaves no gap in the batch numbers, so an idle turn triggers a sync.
const IDLE_TIMEOUT_MS = 2000;
const MAX_IDLE_TIMEOUT_MS = 15_000;

const decodeJson = <Value = Batch>(data: ResponseData): Value => parseJson(new TextDecoder().decode(data));

/** Synchronises one store with a conversation's log. All views of the conversation share it. */
export class Connection {
  readonly store = new Store();
  readonly info = signal<ChatInfo | null>(null);
  private batchNumber = -1;
  private position = 0;
  private maxSeenBatchNumber = 0;
  private isSyncing = false;
  private timer?: ReturnType<typeof setTimeout>;

  constructor(
    readonly channel: RpcChannel,
    private readonly closeSignal: AbortSignal,
  ) {
    const receiveBatch = () => this.receiveBatch(decodeJson(channel.model.get("_batch")));
    channel.model.on("change:_batch", receiveBatch);
    closeSignal.addEventListener("abort", () => clearTimeout(this.timer));
    receiveBatch();
    // The kernel may be buffering batches until a client connects.
    this.syncLog();
  }

  async sendAction(action: Action, buffers?: ArrayBuffer[]): Promise<void> {
    this.scheduleSync(IDLE_TIMEOUT_MS);
    await this.channel.sendAction(action, buffers);
  }

  query<Result>(request: Action): Promise<Result> {
    return this.channel.fetchData(request).then(decodeJson<Result>);
  }

  private receiveBatch(incoming: Batch): void {
    this.maxSeenBatchNumber = Math.max(this.maxSeenBatchNumber, incoming.number);
    if (incoming.number === this.batchNumber + 1) this.applyBatch(incoming);
    else if (incoming.number > this.batchNumber) this.syncLog();
  }

  private async syncLog(idleTimeoutMs = IDLE_TIMEOUT_MS): Promise<void> {
    if (this.isSyncing || this.closeSignal.aborted) return;
    this.isSyncing = true;
    const startPosition = this.position;
    const response = await this.channel
      .fetchData({ type: "sync", position: startPosition })
      .then(decodeJson<Batch>, () => null);
    this.isSyncing = false;
    if (!response) return;
    const isUsable = startPosition === this.position && response.number >= this.batchNumber;
    if (isUsable) this.applyBatch(response, response.events.length ? IDLE_TIMEOUT_MS : idleTimeoutMs);
    if (Math.max(this.maxSeenBatchNumber, response.number) > this.batchNumber) this.syncLog();
  }

  private applyBatch(incoming: Batch, idleTimeoutMs = IDLE_TIMEOUT_MS): void {
    this.batchNumber = incoming.number;
    this.position = incoming.position;
    batch(() => {
      if (incoming.info) this.info.value = { ...this.info.value, ...incoming.info } as ChatInfo;
      this.store.applyEvents(incoming.events as unknown as LogEvent[]);
    });
    clearTimeout(this.timer);
    if (this.store.isWorking.value) this.scheduleSync(idleTimeoutMs);
  }

  private scheduleSync(delayMs: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.syncLog(Math.min(2 * delayMs, MAX_IDLE_TIMEOUT_MS)), delayMs);
  }
}
