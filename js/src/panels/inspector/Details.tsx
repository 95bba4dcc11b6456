import { X } from "lucide";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { format, IconButton } from "../../shared";

const MAX_PREVIEW_LENGTH = 20_000;

/** The pane beside a list that describes its selected row. */
export function Details(props: { title: string; onClose(): void; children: ComponentChildren }) {
  const [pane, setPane] = useState<HTMLElement | null>(null);
  const close = () => {
    pane?.parentElement?.querySelector<HTMLElement>(".atlas-listing")?.focus();
    props.onClose();
  };
  return (
    <section class="atlas-details" aria-label="Details" ref={setPane}>
      <header>
        <b>{props.title}</b>
        <IconButton icon={X} label="Close details" onClick={close} />
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a scrollable region must be focusable */}
      <div tabIndex={0}>{props.children}</div>
    </section>
  );
}

/** Labelled preformatted text, truncated to MAX_PREVIEW_LENGTH until expanded because layout is slow. */
export function Verbatim({ label, text }: { label: string; text?: string | null }) {
  const [isExpanded, setExpanded] = useState(false);
  if (!text) return null;
  const isTruncated = !isExpanded && text.length > MAX_PREVIEW_LENGTH;
  return (
    <figure class="atlas-verbatim">
      <figcaption>{label}</figcaption>
      <pre>{isTruncated ? text.slice(0, MAX_PREVIEW_LENGTH) : text}</pre>
      {isTruncated && (
        <button type="button" class="atlas-button" onClick={() => setExpanded(true)}>
          Show all {format.formatCount(text.length, "character")}
        </button>
      )}
    </figure>
  );
}

export const formatJson = (value: unknown) => JSON.stringify(value, null, 2);
