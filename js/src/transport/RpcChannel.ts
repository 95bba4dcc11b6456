import type { AnyModel } from "@anywidget/types";
import type { ActionMessage, Answer, Envelope } from "../generated/payloads";
import { gunzip } from "./gunzip";
import { encodeJson } from "./json";

export type Action = ActionMessage["action"];
export type ResponseData = DataView<ArrayBuffer>;

const FIRST_RETRY_MS = 3000;
const MAX_ATTEMPT_COUNT = 8;

/** Sends requests to Python as custom comm messages, which can reach a busy kernel. */
export class RpcChannel {
  readonly client = Math.random().toString(36).slice(2);
  private readonly pendingRequests = new Map<number, (error: string | null, data?: ResponseData) => void>();
  private lastSerial = 0;

  constructor(
    readonly model: AnyModel,
    closeSignal: AbortSignal,
  ) {
    model.on("msg:custom", (response: Answer, buffers) => {
      if (response.client === this.client)
        this.settleRequest(response.serial, response.error, buffers[0] as ResponseData);
    });
    closeSignal.addEventListener("abort", () => {
      for (const serial of this.pendingRequests.keys()) this.settleRequest(serial, "The chat was closed.");
    });
  }

  /** Sends `action` once, without retries. Rejects with Python's error message if it fails. */
  async sendAction(action: Action, buffers?: ArrayBuffer[]): Promise<void> {
    await this.startRequest(action, buffers).response;
  }

  /** Requests data, and retries until a response arrives, since a host may drop messages. */
  async fetchData(action: Action): Promise<ResponseData> {
    const { serial, response } = this.startRequest(action);
    let timer: ReturnType<typeof setTimeout>;
    const scheduleRetry = (attempt: number) => {
      timer = setTimeout(() => {
        if (attempt === MAX_ATTEMPT_COUNT) return this.settleRequest(serial, "The kernel did not answer.");
        this.sendEnvelope(serial, action, true);
        scheduleRetry(attempt + 1);
      }, FIRST_RETRY_MS * attempt);
    };
    scheduleRetry(1);
    return (await response.finally(() => clearTimeout(timer))) as ResponseData;
  }

  async fetchScript(name: string): Promise<Blob> {
    return gunzip(await this.fetchData({ type: "chunk", name })).blob();
  }

  private startRequest(action: Action, buffers?: ArrayBuffer[]) {
    const serial = ++this.lastSerial;
    const response = new Promise<ResponseData | undefined>((resolve, reject) => {
      this.pendingRequests.set(serial, (error, data) =>
        error === null ? resolve(data) : reject(new Error(error)),
      );
      this.sendEnvelope(serial, action, false, buffers);
    });
    return { serial, response };
  }

  private sendEnvelope(serial: number, action: Action, repeatable: boolean, buffers?: ArrayBuffer[]): void {
    this.model.send(
      { client: this.client, serial, action: encodeJson(action), repeatable } satisfies Envelope,
      undefined,
      buffers,
    );
  }

  private settleRequest(serial: number, error: string | null, data?: ResponseData): void {
    this.pendingRequests.get(serial)?.(error, data);
    this.pendingRequests.delete(serial);
  }
}
