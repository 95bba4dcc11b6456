import { batch, computed, signal } from "@preact/signals";
import type { SurfaceAction } from "../entries/chunks/catalog";
import type { SurfaceInfo } from "../generated/payloads";
import { EventLog } from "./EventLog";
import type { CustomEvent, LogEvent } from "./events";
import type { ItemContent, NoticeItem, SurfaceItem, TranscriptItem } from "./items";
import { createErrorNotice, createFinishNotice, createTrimNotice } from "./notices";
import { createPromptItem, createTextPartItem, OpenMessages } from "./OpenMessages";
import { SharedState } from "./SharedState";
import { StreamingText } from "./StreamingText";
import { ToolCallRegistry } from "./ToolCallRegistry";
import { UsageTracker } from "./UsageTracker";

/** Reduces a conversation's events to transcript items. It holds no business logic. */
export class Store {
  /** Mutated in place, so appending takes constant time. Subscribe to `itemCount` for changes. */
  items: TranscriptItem[] = [];
  readonly itemCount = signal(0);
  /** Incremented when `items` is replaced. */
  readonly historyVersion = signal(0);
  readonly calls = new ToolCallRegistry();
  readonly log = new EventLog();
  /** Replaced when the history is replaced. */
  usageTracker = new UsageTracker();
  readonly sharedState = new SharedState();
  readonly state = this.sharedState.current;
  readonly agent = signal("");
  /** In order of first appearance. An agent's index determines its colour. */
  readonly agents: string[] = [];
  readonly turn = signal(-1);
  readonly isRunning = signal(false);
  /** Whether a model request is in flight and has produced no displayable output. */
  readonly isAwaitingModel = signal(false);
  readonly retryError = signal("");
  readonly isWorking = computed(() => {
    const waitingCount = this.calls.waitingCalls.value.length;
    return this.isRunning.value && (waitingCount === 0 || this.calls.unfinishedCount.value > waitingCount);
  });
  private readonly messages = new OpenMessages();
  private readonly surfaces = new Map<string, SurfaceItem>();
  private readonly turnStartIndexes = new Map<number, number>();
  private roundStartIndex = 0;
  private lastOutputAgent: string | null = null;

  applyEvents(events: LogEvent[]): void {
    batch(() => {
      for (const event of events) {
        this.recordEvent(event);
        this.applyEvent(event);
      }
      this.sharedState.applyPendingEvents();
      this.log.notifySubscribers();
      this.itemCount.value = this.items.length;
    });
  }

  /** Returns the index range of `items` for the turns from `startTurn` up to, but excluding, `endTurn`. */
  getItemRange(startTurn: number, endTurn: number | null): [number, number] {
    const itemCount = this.itemCount.value;
    return [
      this.turnStartIndexes.get(startTurn) ?? itemCount,
      this.turnStartIndexes.get(endTurn ?? -1) ?? itemCount,
    ];
  }

  private recordEvent(event: LogEvent): void {
    const previousTimestamp = this.log.latestTimestamp;
    this.log.append(event);
    if (this.isWorking.value) this.usageTracker.addActiveTime(this.log.latestTimestamp - previousTimestamp);
    this.usageTracker.applyEvent(event, this.log.events.length - 1);
  }

  private applyEvent(event: LogEvent): void {
    switch (event.type) {
      case "RUN_STARTED":
        if (event.metadata.atlas.turn) this.startTurn(event.metadata.atlas.agent ?? "");
        break;
      case "RUN_FINISHED":
        if (!this.isRunning.value) break;
        this.endTurn(
          createFinishNotice(event.result, this.items.slice(this.turnStartIndexes.get(this.turn.value))),
        );
        break;
      case "RUN_ERROR":
        this.endTurn(createErrorNotice(event.message, event.metadata.atlas, event.timestamp));
        break;
      case "STEP_STARTED":
        this.roundStartIndex = this.items.length;
        this.isAwaitingModel.value = true;
        break;
      case "STEP_FINISHED": {
        const { retryInMs, error } = event.metadata.atlas;
        this.retryError.value = retryInMs === undefined ? "" : (error ?? "");
        break;
      }
      case "TEXT_MESSAGE_START":
        if (event.role === "user")
          this.addItem(this.messages.startPrompt(event.messageId, event.metadata?.atlas.shown));
        else this.addItem(this.messages.startTextPart(event.messageId, false, event.timestamp));
        break;
      case "REASONING_MESSAGE_START":
        this.addItem(this.messages.startTextPart(event.messageId, true, event.timestamp));
        break;
      case "TEXT_MESSAGE_CONTENT":
      case "REASONING_MESSAGE_CONTENT":
        this.messages.appendText(event.messageId, event.delta);
        break;
      case "TEXT_MESSAGE_END":
      case "REASONING_MESSAGE_END":
        this.messages.endMessage(event.messageId, event.timestamp);
        break;
      case "TOOL_CALL_START":
        this.addItem(this.calls.startCall(event.toolCallId, event.toolCallName, event.metadata.atlas));
        break;
      case "TOOL_CALL_ARGS":
        this.calls.appendArgs(event.toolCallId, event.delta);
        break;
      case "TOOL_CALL_END":
        this.calls.endArgs(event.toolCallId);
        break;
      case "TOOL_CALL_RESULT":
        this.calls.finishCall(event.toolCallId, event.content, event.metadata.atlas, event.timestamp);
        break;
      case "STATE_SNAPSHOT":
      case "STATE_DELTA":
        this.sharedState.enqueueEvent(event);
        break;
      case "MESSAGES_SNAPSHOT":
        this.replaceHistory(event.messages);
        break;
      case "ACTIVITY_SNAPSHOT":
        this.addSurface(event.messageId, event.content.a2ui_operations, event.metadata.atlas);
        break;
      case "ACTIVITY_DELTA": {
        const operations = this.surfaces.get(event.messageId)?.operations;
        if (operations) operations.value = operations.value.concat(event.patch.map(({ value }) => value));
        break;
      }
      case "CUSTOM":
        this.applyCustomEvent(event);
    }
  }

  private applyCustomEvent({ name, value, timestamp }: CustomEvent): void {
    switch (name) {
      case "TOOL_STATUS":
        this.calls.updateCall(value.toolCallId, { status: value.status, startedAt: timestamp });
        break;
      case "TOOL_LATE_RESULT":
        this.calls.finishCall(value.toolCallId, value.content, value.outcome, timestamp);
        break;
      case "INTERRUPT_REQUESTED":
        this.calls.updateCall(value.toolCallId, { status: "waiting", interrupt: value, decision: undefined });
        break;
      case "INTERRUPT_RESUMED":
        this.calls.updateCall(value.toolCallId, { status: "pending", decision: value });
        break;
      case "AGENT_HANDOFF":
        this.calls.updateCall(value.toolCallId, { handoff: value });
        this.setActiveAgent(value.target);
        break;
      case "SURFACE_ANSWERED": {
        const surface = this.surfaces.get(value.messageId);
        if (surface) surface.answered.value = value.action as unknown as SurfaceAction;
        break;
      }
      case "TOOL_UPDATE":
        this.calls.applyProgressUpdate(value);
        break;
      case "PICTURES":
        if (!this.messages.addImages(value.owner, value.pictures)) {
          this.calls.updateCall(value.owner, { images: value.pictures });
        }
        break;
      case "CONTEXT_TRIMMED":
        this.addItem(createTrimNotice(value));
        break;
      case "NOTICE":
        this.addItem({ kind: "notice", tone: value.isQuiet ? "quiet" : "error", text: value.message });
        break;
      case "TEXT_WAS_THOUGHT":
        for (const item of this.items.slice(this.roundStartIndex)) {
          if (item.kind === "passage") item.isReasoning.value = true;
        }
    }
  }

  private addItem(content: ItemContent): void {
    const agent = this.agent.value;
    const isAgentOutput = content.kind === "passage" || content.kind === "call";
    const showsAgentName = isAgentOutput && agent !== this.lastOutputAgent;
    if (isAgentOutput || content.kind === "prompt") this.lastOutputAgent = isAgentOutput ? agent : null;
    if (isAgentOutput) this.isAwaitingModel.value = false;
    const turn = this.isRunning.value ? this.turn.value : -1;
    this.items.push(Object.assign(content, { agent, turn, showsAgentName }));
  }

  private setActiveAgent(agent: string): void {
    if (!this.agents.includes(agent)) this.agents.push(agent);
    this.agent.value = agent;
  }

  private startTurn(agent: string): void {
    this.setActiveAgent(agent);
    this.turnStartIndexes.set(++this.turn.value, this.items.length);
    this.isRunning.value = true;
    this.isAwaitingModel.value = true;
  }

  private endTurn(notice: NoticeItem | null): void {
    if (notice) this.addItem(notice);
    this.isRunning.value = false;
    this.isAwaitingModel.value = false;
    this.retryError.value = "";
  }

  private addSurface(id: string, operations: unknown[], { toolCallId, reusable, error }: SurfaceInfo): void {
    const surface: SurfaceItem = {
      kind: "surface",
      id,
      operations: signal(operations),
      answered: signal(null),
      reusable,
      error,
    };
    this.surfaces.set(id, surface);
    if (toolCallId) this.calls.attachSurface(toolCallId, surface);
    else this.addItem(surface);
  }

  private replaceHistory(messages: { role: string; content: string }[]): void {
    this.items = [];
    this.usageTracker = new UsageTracker();
    this.turnStartIndexes.clear();
    this.agent.value = "";
    this.lastOutputAgent = null;
    this.historyVersion.value++;
    for (const { role, content } of messages) {
      if (role === "user") this.addItem(createPromptItem(StreamingText.fromString(content)));
      if (role === "assistant") this.addItem(createTextPartItem(StreamingText.fromString(content), false, 0));
    }
  }
}
