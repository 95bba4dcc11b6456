import { Radio, Sparkles, UserRound, Wrench } from "lucide";
import { countTokens, format, Icon } from "../../../shared";
import type { Row } from "../VirtualList";
import { getStatusStyle } from "./statuses";
import type { Step } from "./TurnSteps";

const STEP_KINDS = {
  round: [Sparkles, ""],
  tool: [Wrench, "Tool "],
  wait: [UserRound, "Wait for "],
  event: [Radio, "Event "],
} as const;

/** `now` is the end time of an unfinished step and `span` is the axis length, both in milliseconds. */
export function renderStepRow(step: Step, now: number, span: number): Row {
  const { kind, start, end, outcome } = step;
  const { label, icon: statusIcon, tone } = getStatusStyle(step);
  const [kindIcon, prefix] = STEP_KINDS[kind];
  const description = kind === "event" ? step.detail : step.model;
  const durationMs = Math.max((end ?? now) - start, 0);
  const toPercent = (milliseconds: number) => `${(100 * milliseconds) / span}%`;
  return {
    class: `atlas-step atlas-step-${kind} atlas-is-${tone}`,
    children: (
      <>
        <span class="atlas-step-name" title={step.name}>
          <Icon icon={kindIcon} size={13} />
          <span class="atlas-unseen">{prefix}</span>
          <b>{step.name}</b>
        </span>
        <span class="atlas-step-status">
          <Icon icon={statusIcon} size={13} />
          <span>{label}</span>
        </span>
        <span class="atlas-step-facts">
          <span title={description}>{description}</span>
          {outcome && !outcome.countedLater && <span>{format.formatTokens(countTokens(outcome.usage))}</span>}
          {outcome?.usage && <span>{format.formatCost(outcome.cost)}</span>}
        </span>
        <span class="atlas-step-time">
          {kind !== "event" && format.formatDuration(durationMs, end === undefined)}
        </span>
        <span class="atlas-track">
          <i style={{ left: `min(${toPercent(start)}, 100% - 3px)`, width: toPercent(durationMs) }} />
        </span>
      </>
    ),
  };
}
