import { useLayoutEffect, useRef, useState } from "preact/hooks";

const END_THRESHOLD_PX = 32;

/** Keeps a container scrolled to the bottom as its content grows, unless the user has scrolled up. */
export function useAutoScroll() {
  const scroller = useRef<HTMLDivElement>(null);
  const isAutoScrolling = useRef(true);
  const [isScrolledUp, setScrolledUp] = useState(false);

  const scrollToEnd = () => {
    isAutoScrolling.current = true;
    setScrolledUp(false);
    // scrollIntoView would also scroll the notebook.
    if (scroller.current) scroller.current.scrollTop = scroller.current.scrollHeight;
  };

  useLayoutEffect(() => {
    const container = scroller.current as HTMLDivElement;
    let previous = { top: 0, height: 0 };
    const observer = new ResizeObserver(() => {
      if (isAutoScrolling.current) container.scrollTop = container.scrollHeight;
      else if (container.clientHeight && container.scrollTop === 0) container.scrollTop = previous.top; // hiding reset scrollTop
      if (container.clientHeight) previous = { top: container.scrollTop, height: container.scrollHeight };
    });
    const onScroll = () => {
      const { scrollTop: top, scrollHeight: height, clientHeight } = container;
      if (!clientHeight) return;
      // Content can grow between the user reaching the bottom and this event. Rows inserted above also
      // increase scrollTop, but by at most their height.
      const movedDown = top - previous.top > Math.max(height - previous.height, 0) + 1;
      const end = movedDown ? Math.min(height, previous.height) : height;
      if (end - top - clientHeight < END_THRESHOLD_PX) isAutoScrolling.current = true;
      // Shrinking content also decreases scrollTop, but by at most the height removed.
      else if (previous.top - top > Math.max(previous.height - height, 0) + 1)
        isAutoScrolling.current = false;
      previous = { top, height };
      setScrolledUp(!isAutoScrolling.current);
    };
    observer.observe(container);
    observer.observe(container.firstElementChild as Element);
    container.addEventListener("scroll", onScroll, { passive: true });
    return () => observer.disconnect();
  }, []);

  return { scroller, isAutoScrolling, isScrolledUp, scrollToEnd };
}
