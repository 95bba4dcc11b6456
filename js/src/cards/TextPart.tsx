import { Brain, ChevronRight } from "lucide";
import { useState } from "preact/hooks";
import { Icon } from "../components/Icon";
import { Markdown } from "../markdown/Markdown";
import type { TextPartItem } from "../store/items";

export function TextPart({ item }: { item: TextPartItem }) {
  if (item.text.isBlank.value) return null;
  return item.isReasoning.value ? <Reasoning item={item} /> : <Markdown text={item.text} />;
}

/** Expanded while reasoning streams and collapsed afterwards, unless the user has toggled it. */
function Reasoning({ item }: { item: TextPartItem }) {
  const isStreaming = !item.text.isFinished.value;
  const [openOverride, setOpenOverride] = useState<boolean | null>(null);
  const isOpen = openOverride ?? isStreaming;
  const summary = item.seconds < 1 ? "Thought for a moment" : `Thought for ${Math.round(item.seconds)} s`;
  return (
    <div class={`atlas-thinking ${isStreaming ? "atlas-live" : ""}`}>
      <button
        type="button"
        class="atlas-toggle"
        aria-expanded={isOpen}
        onClick={() => setOpenOverride(!isOpen)}
      >
        <Icon icon={Brain} size={14} />
        {isStreaming ? "Thinking…" : summary}
        <Icon icon={ChevronRight} size={14} />
      </button>
      {isOpen && (
        <div class="atlas-thoughts">
          <Markdown text={item.text} />
        </div>
      )}
    </div>
  );
}
