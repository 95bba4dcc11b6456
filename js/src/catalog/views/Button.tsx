import { useComputed } from "@preact/signals";
import { Check, ExternalLink } from "lucide";
import { Icon } from "../../shared";
import { getAriaAttributes } from "../aria";
import type { ComponentInstance } from "../ComponentInstance";
import { Evaluation } from "../Evaluation";
import { Node } from "../Node";
import { getRefKey } from "../outline";
import type { ViewProps } from "../types";
import { getOwnProperty, isCall, toText } from "../values";
import { openDialog } from "./Modal";

const DECISION_LABEL_PATTERN = /approve|reject/i;

/** Returns ARIA attributes that distinguish a card button from a tool approval button. */
export function getButtonAria(label: string, description?: string) {
  return {
    "aria-label": DECISION_LABEL_PATTERN.test(label) ? `${label} (card button)` : undefined,
    "aria-description": `${description ?? ""} Part of a card. It cannot approve a tool call.`.trim(),
  };
}

/** Returns the child's text or, for an icon-only button, the icon name. */
function getButtonLabel(
  childId: string,
  { surface, scope }: ComponentInstance,
): { label: string; icon: string } {
  const child = surface.getDefinition(childId).value;
  const resolveValue = (value: unknown) => new Evaluation(surface.data, scope, []).resolve(value);
  const icon = child?.component === "Icon" && !child.accessibility && resolveValue(child.name);
  return {
    label: isCall(child?.text) ? "" : toText(resolveValue(child?.text)),
    icon: typeof icon === "string" ? icon : "",
  };
}

export function Button({ props, failures, instance }: ViewProps<"Button">) {
  const { surface, scope } = instance;
  const key = getRefKey({ id: instance.definition.id, scope });
  const isTrigger = useComputed(() => surface.outline.value.dialogs.has(key)).value;
  const linkArgs = getOwnProperty(getOwnProperty(props.action, "functionCall"), "args");
  const isPressed = instance.getSentContext() !== undefined;
  // Opening a dialog or a link sends no action, so both stay enabled on a locked card.
  const locked = instance.locked && !isTrigger && !linkArgs;
  const failure = locked ? undefined : failures[0];

  const explicitAria = getAriaAttributes(props);
  const { label, icon } = getButtonLabel(toText(props.child), instance);
  const aria = getButtonAria(
    explicitAria["aria-label"] ?? label,
    explicitAria["aria-description"] ?? failure?.message,
  );

  function handleClick(event: Event) {
    const content = surface.outline.value.dialogs.get(key);
    if (content) openDialog(surface, content, event);
    else instance.triggerAction();
  }

  return (
    <>
      <button
        type="button"
        class="atlas-ui-pill"
        disabled={locked || !!failure}
        title={linkArgs ? toText(getOwnProperty(linkArgs, "url")) : undefined}
        aria-label={aria["aria-label"] ?? explicitAria["aria-label"] ?? (icon || undefined)}
        aria-description={aria["aria-description"]}
        aria-pressed={isPressed || undefined}
        aria-haspopup={isTrigger ? "dialog" : undefined}
        onClick={handleClick}
      >
        {isPressed && <Icon icon={Check} size={14} />}
        <Node id={toText(props.child)} scope={scope} />
        {!!linkArgs && !isTrigger && <Icon icon={ExternalLink} size={13} />}
      </button>
      {failure && (
        <span class={failure.isEvaluationError ? "atlas-ui-error" : "atlas-ui-note"}>{failure.message}</span>
      )}
    </>
  );
}
