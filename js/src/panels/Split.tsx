import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";

const MIN_WIDTH_PERCENT = 30;
const MAX_WIDTH_PERCENT = 75;
const KEY_STEPS: Record<string, number> = { ArrowLeft: -3, ArrowRight: 3 };

/** The chat and a `side` pane, with a draggable divider. In a narrow container `side` is stacked below. */
export function Split({ side, children }: { side: ComponentChildren; children: ComponentChildren }) {
  const container = useRef<HTMLDivElement>(null);
  const [widthPercent, setWidthPercent] = useState(58);
  const moveDivider = (percent: number) =>
    setWidthPercent(Math.min(MAX_WIDTH_PERCENT, Math.max(MIN_WIDTH_PERCENT, percent)));

  const handlePointerMove = (event: PointerEvent) => {
    const bounds = container.current?.getBoundingClientRect();
    const isDragging = (event.currentTarget as Element).hasPointerCapture(event.pointerId);
    if (bounds && isDragging) moveDivider((100 * (event.clientX - bounds.left)) / bounds.width);
  };
  return (
    <div
      class={`atlas-split ${side ? "atlas-has-side" : ""}`}
      ref={container}
      style={{ "--atlas-share": `${widthPercent}%` }}
    >
      <div class="atlas-main">{children}</div>
      {side && (
        <hr
          class="atlas-divider"
          aria-orientation="vertical"
          aria-label="Width of the chat"
          aria-valuemin={MIN_WIDTH_PERCENT}
          aria-valuemax={MAX_WIDTH_PERCENT}
          aria-valuenow={Math.round(widthPercent)}
          tabIndex={0}
          onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
          onPointerMove={handlePointerMove}
          onKeyDown={({ key }) => moveDivider(widthPercent + (KEY_STEPS[key] ?? 0))}
        />
      )}
      {side}
    </div>
  );
}
