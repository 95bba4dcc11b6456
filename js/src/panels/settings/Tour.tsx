import { Activity, Gauge, type IconNode, Library, MessageSquare, ShieldCheck, Wrench } from "lucide";
import { useEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../../shared";

/** Icon, title, text and the CSS selector of the header control to highlight. */
type TourStep = [IconNode, string, string, string?];

const TOUR_STEPS: TourStep[] = [
  [
    MessageSquare,
    "Ask",
    "Type a message and press Enter. The reply streams in, and each tool call gets a card. Stop ends a turn at any point. From a cell, chat.ask(…) does the same.",
  ],
  [
    ShieldCheck,
    "Decide",
    "A tool that needs approval waits for you. Approve it, edit its arguments or reject it. Typing a message instead rejects it, with your words as the reason.",
  ],
  [
    Gauge,
    "Watch the cost",
    "The pill shows this turn's spend, tokens and time. Click it for totals. A budget in Settings stops a turn that goes too far.",
    ".atlas-pill",
  ],
  [
    Activity,
    "Look inside",
    "The Inspector lays out every round, tool call and wait on one time axis, with the events, the shared state and the agents.",
    '[aria-label="Inspector"]',
  ],
  [
    Wrench,
    "Add tools",
    "Tools lists what the agent can do, and lets you make simple tools without code. In Python, any typed function is a tool.",
    '[aria-label="Tools"]',
  ],
  [
    Library,
    "Keep it",
    "The Library saves conversations, to replay or continue later. chat.record() gives a replay that plays with no kernel.",
    '[aria-label="Library"]',
  ],
];

export function Tour() {
  const root = useRef<HTMLElement>(null);
  const [stepIndex, setStepIndex] = useState(0);
  const [icon, title, text, controlSelector] = TOUR_STEPS[stepIndex] as TourStep;
  const isLast = stepIndex === TOUR_STEPS.length - 1;
  useEffect(() => {
    const target = controlSelector
      ? root.current?.closest(".atlas-chat")?.querySelector(`.atlas-header ${controlSelector}`)
      : null;
    target?.toggleAttribute("data-atlas-toured", true);
    return () => target?.removeAttribute("data-atlas-toured");
  }, [controlSelector]);
  return (
    <section class="atlas-tour" aria-label="Tour" ref={root}>
      <span class="atlas-avatar">
        <Icon icon={icon} size={18} />
      </span>
      <div aria-live="polite">
        <b>{title}</b>
        <p>{text}</p>
      </div>
      <footer class="atlas-setup-buttons">
        <small>
          Step {stepIndex + 1} of {TOUR_STEPS.length}
        </small>
        <button
          type="button"
          class="atlas-button"
          disabled={stepIndex === 0}
          onClick={() => setStepIndex(stepIndex - 1)}
        >
          Back
        </button>
        <button
          type="button"
          class="atlas-button atlas-primary"
          onClick={() => setStepIndex(isLast ? 0 : stepIndex + 1)}
        >
          {isLast ? "Start again" : "Next"}
        </button>
      </footer>
    </section>
  );
}
