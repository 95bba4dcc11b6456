import type { CallStatus, InterruptResumed, RoundOutcome } from "../../../generated/payloads";
import type { LogEvent } from "../../../store/events";
import type { TurnEntry } from "../../../store/UsageTracker";

export interface Step {
  kind: "round" | "tool" | "wait" | "event";
  name: string;
  agent: string;
  status: CallStatus | InterruptResumed["action"];
  /** Milliseconds from the start of the turn. */
  start: number;
  end?: number;
  /** The indexes in the log of the events that began and ended it. */
  first: number;
  last?: number;
  model?: string;
  outcome?: RoundOutcome;
  callId?: string;
  detail?: string;
}

/** Builds the same rows as Python's `build_timeline_rows`, incrementally from the turn's events. */
export class TurnSteps {
  readonly steps: Step[] = [];
  /** The time of the last event read. */
  elapsed = 0;
  private readonly openSteps = new Map<string, Step>();
  private readonly toolNames = new Map<string, string>();
  private readonly startedCallIds = new Set<string>();
  private agent = "";
  private roundCount = 0;
  private index: number;

  constructor(
    private readonly events: LogEvent[],
    private readonly turn: TurnEntry,
  ) {
    this.index = turn.startIndex;
  }

  readNewEvents(): this {
    const startTimestamp = this.events[this.turn.startIndex]?.timestamp ?? 0;
    for (const event of this.events.slice(this.index, this.turn.endIndex)) {
      this.elapsed = event.timestamp - startTimestamp;
      this.applyEvent(event);
      this.index++;
    }
    return this;
  }

  private applyEvent(event: LogEvent): void {
    if (event.type === "STEP_STARTED") {
      const { agent, model } = event.metadata.atlas;
      this.agent = agent;
      this.beginStep("round", "", { name: `Round ${++this.roundCount}`, model, callId: undefined });
    } else if (event.type === "STEP_FINISHED") {
      const outcome = event.metadata.atlas;
      const reason = outcome.error === undefined ? outcome.finishReason : "ERROR";
      const status = reason === "ERROR" ? "error" : reason === "CANCELLED" ? "cancelled" : "done";
      this.endStep("round", "", { status, outcome, detail: outcome.error });
    } else if (event.type === "TOOL_CALL_START") {
      this.toolNames.set(event.toolCallId, event.toolCallName);
    } else if (event.type === "TOOL_CALL_RESULT") {
      const { status, traceback } = event.metadata.atlas;
      if (!this.startedCallIds.has(event.toolCallId)) this.beginStep("tool", event.toolCallId); // it never started
      const error = status === "error" ? event.content : undefined;
      this.endStep("tool", event.toolCallId, { status, detail: traceback ?? error });
    } else if (event.type === "CUSTOM") {
      const { name, value } = event;
      if (name === "TOOL_STATUS" && this.toolNames.has(value.toolCallId)) {
        this.beginStep("tool", value.toolCallId);
      } else if (name === "INTERRUPT_REQUESTED") {
        this.endStep("tool", value.toolCallId, { status: "done" });
        this.beginStep("wait", value.toolCallId, { status: "waiting" });
      } else if (name === "INTERRUPT_RESUMED") {
        this.endStep("wait", value.toolCallId, { status: value.action, detail: value.note || undefined });
      } else if (name === "PROTOCOL_NOTE") {
        this.beginStep("event", "", { name: value.eventType, detail: value.message, callId: undefined });
        this.endStep("event", "", { status: value.isViolation ? "error" : "unknown" });
      }
    }
  }

  private beginStep(kind: Step["kind"], callId: string, fields?: Partial<Step>): void {
    if (this.openSteps.has(kind + callId)) return;
    const { agent, elapsed: start, index: first } = this;
    const name = this.toolNames.get(callId) ?? callId;
    const step: Step = { kind, name, agent, status: "running", start, first, callId, ...fields };
    this.steps.push(step);
    this.openSteps.set(kind + callId, step);
    this.startedCallIds.add(callId);
  }

  private endStep(kind: Step["kind"], callId: string, fields: Partial<Step>): void {
    const step = this.openSteps.get(kind + callId);
    this.openSteps.delete(kind + callId);
    if (step) Object.assign(step, fields, { end: this.elapsed, last: this.index });
  }
}
