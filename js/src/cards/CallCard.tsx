import { Icon } from "../components/Icon";
import type { CallItem, CallView } from "../store/items";
import { isContainer, isNumber, tryParseJson } from "../transport/json";
import { ApprovalCard } from "./ApprovalCard";
import { PrintedOutput, Progress } from "./CallProgress";
import { CallResult } from "./CallResult";
import { ChoiceTable } from "./ChoiceTable";
import { DecisionSummary } from "./Decision";
import { HandoffNotice } from "./HandoffNotice";
import { Skeleton } from "./Skeleton";
import { CALL_STATUSES } from "./statuses";
import { getToolIcon } from "./toolIcons";

/** The card of one tool call in every status: loading, waiting for a decision, or finished. */
export function CallCard({ call }: { call: CallItem }) {
  const view = call.view.value;
  if (view.handoff) return <HandoffNotice handoff={view.handoff} />;
  if (view.outcome?.hidden) return null;
  const { interrupt, status, seconds = 0 } = view;
  const { label, icon } = CALL_STATUSES[status];
  const isBusy = status !== "waiting" && (!view.outcome || status === "still_running");
  const hasProgress = view.progress?.fraction !== undefined || Boolean(view.progress?.message);
  const isChoice = interrupt !== undefined && interrupt.options.length > 0;
  return (
    <article class={`atlas-card atlas-call atlas-${status}`} aria-label={call.title} aria-busy={isBusy}>
      <header>
        <span class="atlas-avatar">
          <Icon icon={getToolIcon(call.icon)} size={14} />
        </span>
        <b title={call.name}>{call.title}</b>
        <span class="atlas-gist">{!interrupt && summarizeArguments(view)}</span>
        <span class="atlas-status">
          <Icon icon={icon} size={13} />
          {label}
          {status === "done" && !interrupt && seconds >= 0.1 && ` in ${seconds.toFixed(1)} s`}
        </span>
      </header>
      <div class="atlas-card-body">
        {interrupt?.isCopy && status === "waiting" && (
          <p class="atlas-copy-warning" role="note">
            <b>This request is a copy from another conversation.</b> It may have been answered there, or may
            yet be. Approving it in both runs it twice.
          </p>
        )}
        {interrupt?.question && <p class="atlas-question">{interrupt.question}</p>}
        {interrupt &&
          (isChoice ? (
            <ChoiceTable interrupt={interrupt} view={view} />
          ) : (
            <ApprovalCard toolName={call.name} interrupt={interrupt} view={view} />
          ))}
        {view.printedOutput && <PrintedOutput text={view.printedOutput} />}
        {status === "still_running" && <p class="atlas-aside">It was told to stop, and has not ended yet.</p>}
        {isBusy &&
          (hasProgress ? (
            <Progress {...view.progress} />
          ) : (
            <Skeleton lines={interrupt || view.printedOutput ? 1 : 3} />
          ))}
        {!isBusy && !isChoice && <CallResult view={view} />}
        {interrupt && view.decision && <DecisionSummary interrupt={interrupt} decision={view.decision} />}
      </div>
    </article>
  );
}

/** Formats the numeric and short string arguments as one line. */
function summarizeArguments({ args }: CallView): string {
  const parsed = args && args.length < 20_000 ? tryParseJson(args) : null;
  if (!isContainer(parsed)) return "";
  return Object.entries(parsed)
    .filter(([, value]) => isNumber(value) || (typeof value === "string" && value.length <= 60))
    .map(([name, value]) => (isNumber(value) ? `${name.replaceAll("_", " ")} ${value}` : value))
    .join(" · ")
    .slice(0, 200);
}
