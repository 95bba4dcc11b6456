import type { ReadonlySignal } from "@preact/signals";
import { ArrowDown } from "lucide";
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { Row } from "../cards/Row";
import { Skeleton } from "../cards/Skeleton";
import { Icon } from "../components/Icon";
import type { TranscriptItem } from "../store/items";
import { useChatContext } from "./ChatContext";
import { ScrollToInterruptButton } from "./ScrollToInterruptButton";
import type { TurnRange } from "./TurnFrame";
import { useAutoScroll } from "./useAutoScroll";
import { useRenderWindow } from "./useRenderWindow";

interface Props {
  emptyState?: ComponentChildren;
  /** Each change of this signal scrolls to the bottom. */
  scrollToEndTrigger?: ReadonlySignal<number>;
  /** Show only these turns. */
  turns?: TurnRange;
  children?: ComponentChildren;
}

export function Transcript({ emptyState, scrollToEndTrigger, turns, children }: Props) {
  const { store } = useChatContext();
  const { items } = store;
  const [startIndex, endIndex] = turns ? store.getItemRange(...turns) : [0, store.itemCount.value];
  const waitingCalls = store.calls.waitingCalls.value;
  const { scroller, isAutoScrolling, isScrolledUp, scrollToEnd } = useAutoScroll();
  const oldestWaitingIndex = Math.min(
    endIndex,
    ...waitingCalls.map((call) => items.lastIndexOf(call as TranscriptItem)),
  );
  const firstRenderedIndex = Math.max(
    startIndex,
    useRenderWindow(scroller, endIndex, oldestWaitingIndex, isAutoScrolling.current),
  );

  // Preact skips diffing an identical VNode, so cached rows do not re-render when items are appended.
  const rowCache = useMemo(() => new WeakMap<TranscriptItem, VNode>(), []);
  const getRow = (item: TranscriptItem, offset: number) => {
    if (!rowCache.has(item)) rowCache.set(item, <Row key={firstRenderedIndex + offset} item={item} />);
    return rowCache.get(item);
  };

  useEffect(
    () => scrollToEndTrigger?.subscribe((triggerCount) => triggerCount && scrollToEnd()),
    [scrollToEndTrigger],
  );

  return (
    <div class="atlas-transcript">
      <div
        class="atlas-scroller"
        ref={scroller}
        role="log"
        aria-live="off"
        aria-label="Conversation"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a scroller must be reachable by keyboard
        tabIndex={0}
      >
        <div class="atlas-rows">
          {endIndex === 0 && emptyState}
          {firstRenderedIndex > startIndex && <div class="atlas-earlier" />}
          {items.slice(firstRenderedIndex, endIndex).map(getRow)}
          <LoadingIndicator />
          {children}
        </div>
      </div>
      <ScrollToInterruptButton scroller={scroller} />
      {isScrolledUp && (
        <button type="button" class="atlas-button atlas-to-end" onClick={scrollToEnd}>
          <Icon icon={ArrowDown} size={14} />
          Latest
        </button>
      )}
    </div>
  );
}

function LoadingIndicator() {
  const { store } = useChatContext();
  if (!store.isAwaitingModel.value) return null;
  return (
    <div class="atlas-awaiting">
      <Skeleton lines={1} />
      {store.retryError.value && <small>Trying again. {store.retryError.value}</small>}
    </div>
  );
}
