import type { AriaAttributes, ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useUniqueId } from "../../catalog/useUniqueId";

const OVERSCAN_ROW_COUNT = 8;

export interface Row extends AriaAttributes {
  class: string;
  children: ComponentChildren;
}

interface Props {
  label: string;
  rowCount: number;
  rowHeight: number;
  renderRow(index: number): Row;
  /** -1 for none. */
  selectedIndex: number;
  onSelect(index: number): void;
  isTree?: boolean;
  /** Keeps the newest row in view, until the user scrolls away or selects one. */
  autoScroll?: boolean;
  /** Scrolls row `index` into view whenever `version` changes. */
  scrollTarget?: { index: number; version: unknown };
  /** Called on a row click, Enter or Space. */
  onActivate?(index: number): void;
  /** `direction` is -1 for ArrowLeft and 1 for ArrowRight. */
  onHorizontalKey?(direction: number): void;
}

/** A list or tree that renders only the visible rows. It is one tab stop with arrow key navigation. */
export function VirtualList(props: Props) {
  const { rowCount, rowHeight, selectedIndex, onSelect, isTree, autoScroll, scrollTarget } = props;
  const id = useUniqueId();
  const scroller = useRef<HTMLDivElement>(null);
  const isAtEnd = useRef(true);
  const [scrollOffset, setScrollOffset] = useState(0);
  const [height, setHeight] = useState(0);

  const scrollTo = (offset: number) => {
    const element = scroller.current as HTMLElement;
    element.scrollTop = offset;
    setScrollOffset(element.scrollTop);
  };
  const scrollToRow = (index: number) => {
    const { scrollTop, clientHeight } = scroller.current as HTMLElement;
    if (index < 0) return;
    scrollTo(Math.min(index * rowHeight, Math.max(scrollTop, (index + 1) * rowHeight - clientHeight)));
  };
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setHeight(entry?.contentRect.height ?? 0));
    observer.observe(scroller.current as Element);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    if (autoScroll && isAtEnd.current && selectedIndex < 0) scrollTo(rowCount * rowHeight);
  }, [rowCount, height]);
  useLayoutEffect(() => scrollToRow(scrollTarget?.index ?? -1), [scrollTarget?.version, height > 0]);
  useLayoutEffect(() => scrollToRow(selectedIndex), [selectedIndex, height]);

  const onScroll = ({ currentTarget }: Event) => {
    const { scrollTop, scrollHeight, clientHeight } = currentTarget as HTMLElement;
    // Ignore the event of a programmatic scroll: it fires later, when more rows may have been added.
    if (scrollTop !== scrollOffset) isAtEnd.current = scrollHeight - scrollTop - clientHeight < rowHeight;
    setScrollOffset(scrollTop);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const pageRowCount = Math.floor(height / rowHeight);
    const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -pageRowCount, PageDown: pageRowCount }[event.key];
    const nextIndex = selectedIndex < 0 ? Math.ceil(scrollOffset / rowHeight) : selectedIndex + (step ?? 0);
    const targetIndex = step === undefined ? { Home: 0, End: rowCount - 1 }[event.key] : nextIndex;
    if (targetIndex !== undefined) onSelect(Math.min(Math.max(targetIndex, 0), rowCount - 1));
    else if (event.key === "Escape") onSelect(-1);
    else if (event.key === "Enter" || event.key === " ") activateRow(Math.min(nextIndex, rowCount - 1));
    else if (event.key === "ArrowLeft") props.onHorizontalKey?.(-1);
    else if (event.key === "ArrowRight") props.onHorizontalKey?.(1);
    else return;
    event.preventDefault();
  };
  const activateRow = (index: number) => {
    onSelect(index);
    props.onActivate?.(index);
  };

  const renderedRowCount = Math.min(Math.ceil(height / rowHeight) + 2 * OVERSCAN_ROW_COUNT, rowCount);
  const firstIndex = Math.max(
    Math.min(Math.floor(scrollOffset / rowHeight) - OVERSCAN_ROW_COUNT, rowCount - renderedRowCount),
    0,
  );
  const listProps = {
    role: isTree ? "tree" : "listbox",
    "aria-label": props.label,
    "aria-activedescendant":
      selectedIndex >= firstIndex && selectedIndex < firstIndex + renderedRowCount
        ? `${id}-${selectedIndex}`
        : undefined,
    tabIndex: 0,
    onKeyDown,
    onScroll,
  } as const;
  const getItemProps = (index: number) =>
    ({
      role: isTree ? "treeitem" : "option",
      id: `${id}-${index}`,
      "aria-selected": index === selectedIndex,
      "aria-posinset": index + 1,
      "aria-setsize": rowCount,
      style: { height: `${rowHeight}px` },
      onClick: () => activateRow(index),
    }) as const;
  return (
    <div class="atlas-listing" ref={scroller} {...listProps}>
      <div
        role="none"
        style={{ height: `${rowCount * rowHeight}px`, paddingTop: `${firstIndex * rowHeight}px` }}
      >
        {Array.from({ length: renderedRowCount }, (_, offset) => firstIndex + offset).map((index) => (
          <div key={index} {...getItemProps(index)} {...props.renderRow(index)} />
        ))}
      </div>
    </div>
  );
}
