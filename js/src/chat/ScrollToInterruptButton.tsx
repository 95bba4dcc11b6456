import { Hand } from "lucide";
import type { RefObject } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Icon } from "../components/Icon";
import { useChatContext } from "./ChatContext";
import { focusElement } from "./focus";

/** Scrolls to the oldest pending interrupt. Rendered only while its buttons are above the viewport. */
export function ScrollToInterruptButton({ scroller }: { scroller: RefObject<HTMLElement | null> }) {
  const oldestWaitingCall = useChatContext().store.calls.waitingCalls.value[0];
  const [offscreenCard, setOffscreenCard] = useState<HTMLElement | null>(null);
  useEffect(() => {
    setOffscreenCard(null);
    const buttons = scroller.current?.querySelector(".atlas-waiting .atlas-decision");
    if (!buttons) return;
    const observer = new IntersectionObserver(
      (entries) => {
        const { boundingClientRect: box, rootBounds } = entries.at(-1) as IntersectionObserverEntry;
        setOffscreenCard(
          rootBounds && box.bottom < rootBounds.top ? buttons.closest<HTMLElement>(".atlas-waiting") : null,
        );
      },
      { root: scroller.current },
    );
    observer.observe(buttons);
    return () => observer.disconnect();
  }, [oldestWaitingCall]);

  const box = scroller.current;
  if (!offscreenCard || !box) return null;
  const scrollToCard = () => {
    box.scrollBy(0, offscreenCard.getBoundingClientRect().top - box.getBoundingClientRect().top - 12);
    focusElement(offscreenCard);
  };
  return (
    <button type="button" class="atlas-button atlas-to-end atlas-to-decision" onClick={scrollToCard}>
      <Icon icon={Hand} size={14} />A decision is waiting above
    </button>
  );
}
