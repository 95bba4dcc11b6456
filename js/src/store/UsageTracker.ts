import type { Handoff, RoundOutcome, RunInfo } from "../generated/payloads";
import type { LogEvent } from "./events";
import { addRound, addTotals, countTokens, EMPTY_TOTALS, type UsageTotals } from "./usageTotals";

export interface TurnEntry {
  /** Its events are the log's range from `startIndex` up to, but excluding, `endIndex`. */
  startIndex: number;
  endIndex?: number;
  team: RunInfo["team"];
  totals: UsageTotals;
  /** Its duration, excluding the time spent only waiting for user input. */
  activeMs: number;
  finishReason?: string;
}

/** Usage per turn since the history was last replaced. It changes only when the log's length does. */
export class UsageTracker {
  readonly turns: TurnEntry[] = [];
  readonly handoffs: (Handoff & { turn: number })[] = [];
  totals = EMPTY_TOTALS;
  /** The last billed round's token count, and its model's context window size. */
  context: { used: number | null; window?: number } = { used: null };
  /** Whether the last round was a remote agent's, which reports usage only when a run ends. */
  isRemote = false;
  private openTurn?: TurnEntry;
  private roundHasOutput = false;

  addActiveTime(milliseconds: number): void {
    if (this.openTurn) this.openTurn.activeMs += Math.max(milliseconds, 0);
  }

  applyEvent(event: LogEvent, index: number): void {
    switch (event.type) {
      case "RUN_STARTED":
        if (!event.metadata.atlas.turn) break;
        this.openTurn = {
          startIndex: index,
          team: event.metadata.atlas.team,
          totals: EMPTY_TOTALS,
          activeMs: 0,
        };
        this.turns.push(this.openTurn);
        break;
      case "RUN_FINISHED":
      case "RUN_ERROR":
        if (!this.openTurn) break;
        this.openTurn.endIndex = index + 1;
        this.openTurn.finishReason =
          event.type === "RUN_ERROR" ? "ERROR" : (event.result?.finishReason ?? "STOP");
        this.openTurn = undefined;
        break;
      case "STEP_STARTED":
        this.roundHasOutput = false;
        this.isRemote = event.metadata.atlas.provider === "ag-ui";
        break;
      case "TEXT_MESSAGE_START":
        this.roundHasOutput ||= event.role !== "user";
        break;
      case "REASONING_MESSAGE_START":
      case "TOOL_CALL_START":
        this.roundHasOutput = true;
        break;
      case "STEP_FINISHED":
        this.recordRound(event.metadata.atlas);
        break;
      case "CUSTOM":
        if (event.name === "DISCARDED_SPENDING") this.totals = addTotals(this.totals, event.value);
        if (event.name === "AGENT_HANDOFF")
          this.handoffs.push({ ...event.value, turn: this.turns.length - 1 });
    }
  }

  private recordRound(round: RoundOutcome): void {
    const failedWithoutOutput = round.finishReason === "ERROR" && !this.roundHasOutput && !round.usage;
    if (failedWithoutOutput || round.countedLater || !this.openTurn) return;
    this.openTurn.totals = addRound(this.openTurn.totals, round);
    this.totals = addRound(this.totals, round);
    this.context = { used: countTokens(round.usage), window: round.contextWindow };
  }
}
