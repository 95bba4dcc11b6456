// The only module that renders decision buttons. It receives no model output.
import { Ban, Check } from "lucide";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useAction } from "../chat/ChatContext";
import { focusOnMount } from "../chat/focus";
import { ErrorMessage } from "../components/ErrorMessage";
import { Icon } from "../components/Icon";
import type { InterruptRequested, InterruptResumed } from "../generated/payloads";
import type { Action } from "../transport/RpcChannel";

/** Ignores the second click of a double click, which may hit the next card's button. */
export function useDecision() {
  const { send, isBlocked, errorMessage } = useAction();
  const createClickHandler = (action: Action) => (click: MouseEvent) => {
    if (click.detail < 2) send(action);
  };
  return { createClickHandler, isBlocked, errorMessage };
}

interface Props {
  interrupt: InterruptRequested;
  sender: ReturnType<typeof useDecision>;
  approval?: Action;
  children?: ComponentChildren;
}

export function DecisionBar({
  interrupt,
  sender: { createClickHandler, isBlocked, errorMessage },
  approval,
  children,
}: Props) {
  const [note, setNote] = useState<string | null>(null);
  const [approveLabel, rejectLabel] = interrupt.labels;
  const rejection: Action = { type: "reject", toolCallId: interrupt.toolCallId, note: note ?? "" };
  return (
    <>
      {note !== null && (
        <input
          ref={focusOnMount}
          class="atlas-input"
          aria-label="Note"
          placeholder={`Tell the agent why, then press ${rejectLabel}`}
          value={note}
          onInput={({ currentTarget }) => setNote(currentTarget.value)}
        />
      )}
      <ErrorMessage text={errorMessage} />
      <div class="atlas-decision">
        {approval && (
          <button
            type="button"
            class="atlas-button atlas-primary"
            disabled={isBlocked}
            onClick={createClickHandler(approval)}
          >
            <Icon icon={Check} size={14} />
            {approveLabel}
          </button>
        )}
        <button
          type="button"
          class="atlas-button"
          disabled={isBlocked}
          onClick={createClickHandler(rejection)}
        >
          {rejectLabel}
        </button>
        <span />
        {!isBlocked && children}
        {!isBlocked && note === null && (
          <button type="button" class="atlas-button atlas-quiet" onClick={() => setNote("")}>
            Say why
          </button>
        )}
      </div>
    </>
  );
}

export function DecisionSummary({
  interrupt,
  decision,
}: {
  interrupt: InterruptRequested;
  decision: InterruptResumed;
}) {
  const [approveLabel, rejectLabel] = interrupt.labels;
  const isApproved = decision.action === "approved";
  if (!isApproved && decision.action !== "rejected") return null;
  const defaultLabel = isApproved
    ? approveLabel === "Approve" && "Approved"
    : rejectLabel === "Reject" && "Rejected";
  return (
    <p class="atlas-aside atlas-decided">
      <Icon icon={isApproved ? Check : Ban} size={13} />
      <span>
        {defaultLabel ||
          (decision.note ? "You said" : `You chose “${isApproved ? approveLabel : rejectLabel}”`)}
        {decision.args && !interrupt.isForm && " with edits"}
        {decision.note && `: ${decision.note}`}
      </span>
    </p>
  );
}
