import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

const PAGE_SIZE = 10;
const MAX_RENDERED_COUNT = 300;

/**
 * Returns the index of the first item to render. Initially only the newest items are rendered; older ones are
 * added as the user scrolls near the top. The item at `requiredIndex` is always rendered.
 */
export function useRenderWindow(
  scroller: RefObject<HTMLElement | null>,
  itemCount: number,
  requiredIndex: number,
  isAutoScrolling: boolean,
): number {
  const firstIndex = useRef(0);
  const previousItemCount = useRef(0);
  const anchor = useRef<{ row: Element; top: number } | null>(null);
  const [, setRenderCount] = useState(0);

  const isLargeBatch = itemCount - previousItemCount.current > 2 * PAGE_SIZE;
  if (isAutoScrolling && (isLargeBatch || itemCount - firstIndex.current > MAX_RENDERED_COUNT)) {
    firstIndex.current = Math.max(
      firstIndex.current,
      itemCount - (isLargeBatch ? PAGE_SIZE : MAX_RENDERED_COUNT / 2),
    );
  }
  firstIndex.current = Math.min(firstIndex.current, requiredIndex);
  previousItemCount.current = itemCount;

  useLayoutEffect(() => {
    const savedAnchor = anchor.current;
    anchor.current = null;
    if (savedAnchor && scroller.current)
      scroller.current.scrollTop += savedAnchor.row.getBoundingClientRect().top - savedAnchor.top;
  });

  useEffect(() => {
    const container = scroller.current;
    const sentinel = container?.querySelector(".atlas-earlier");
    if (!container || !sentinel) return;
    const observer = new IntersectionObserver(
      (entries) => {
        if (!entries.at(-1)?.isIntersecting) return;
        const row = sentinel.nextElementSibling;
        anchor.current = row && { row, top: row.getBoundingClientRect().top };
        firstIndex.current = Math.max(0, firstIndex.current - PAGE_SIZE);
        setRenderCount((renderCount) => renderCount + 1);
      },
      { root: container, rootMargin: "300px 0px" },
    );
    observer.observe(sentinel);
    return () => observer.disconnect();
  }, [firstIndex.current]);

  return firstIndex.current;
}
