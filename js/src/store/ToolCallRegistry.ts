import { signal } from "@preact/signals";
import type { CallInfo, CallOutcome, CallUpdate } from "../generated/payloads";
import type { CallItem, CallView, SurfaceItem } from "./items";

/** Tool calls by ID. Each has one card, which re-renders when its `view` signal changes. */
export class ToolCallRegistry {
  readonly waitingCalls = signal<CallItem[]>([]);
  readonly unfinishedCount = signal(0);
  private readonly callsById = new Map<string, CallItem>();

  startCall(id: string, name: string, { title, icon }: CallInfo): CallItem {
    const view = signal<CallView>({ status: "pending", surfaces: [] });
    const call: CallItem = { kind: "call", id, name, title, icon, partialArgs: "", view };
    this.callsById.set(id, call);
    this.unfinishedCount.value++;
    return call;
  }

  getCall(id: string): CallItem | undefined {
    return this.callsById.get(id);
  }

  appendArgs(id: string, delta: string): void {
    const call = this.callsById.get(id);
    if (call) call.partialArgs += delta;
  }

  endArgs(id: string): void {
    this.updateCall(id, { args: this.callsById.get(id)?.partialArgs });
  }

  updateCall(id: string, change: Partial<CallView>): void {
    const call = this.callsById.get(id);
    if (!call) return;
    const previousView = call.view.value;
    call.view.value = { ...previousView, ...change };
    if (previousView.outcome === undefined && change.outcome) this.unfinishedCount.value--;
    if (change.status === previousView.status) return;
    if (change.status === "waiting") this.waitingCalls.value = [...this.waitingCalls.value, call];
    else if (change.status && previousView.status === "waiting") {
      this.waitingCalls.value = this.waitingCalls.value.filter((other) => other !== call);
    }
  }

  /** Attaches `surface` as the preview if the tool has not started, and otherwise as a result. */
  attachSurface(id: string, surface: SurfaceItem): void {
    const view = this.callsById.get(id)?.view.value;
    if (!view) return;
    const isPreview = view.startedAt === undefined && !surface.error;
    this.updateCall(id, isPreview ? { preview: surface } : { surfaces: [...view.surfaces, surface] });
  }

  applyProgressUpdate({ toolCallId, printed, ...progress }: CallUpdate): void {
    const view = this.callsById.get(toolCallId)?.view.value;
    this.updateCall(toolCallId, {
      progress: { ...view?.progress, ...progress },
      printedOutput: (view?.printedOutput ?? "") + (printed ?? ""),
    });
  }

  finishCall(id: string, content: string, outcome: CallOutcome, timestamp: number): void {
    const startedAt = this.callsById.get(id)?.view.value.startedAt;
    const seconds = startedAt === undefined ? undefined : (timestamp - startedAt) / 1000;
    this.updateCall(id, { status: outcome.status, content: outcome.shown ?? content, outcome, seconds });
  }
}
