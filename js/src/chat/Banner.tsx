import { Info, X } from "lucide";
import { useState } from "preact/hooks";
import { Icon } from "../components/Icon";
import { IconButton } from "../components/IconButton";

/** A notice below the header. Once dismissed, it reappears only when `text` changes. */
export function Banner({ text }: { text: string }) {
  const [dismissedText, setDismissedText] = useState("");
  if (!text || text === dismissedText) return null;
  return (
    <div class="atlas-notice atlas-banner" role="status">
      <Icon icon={Info} />
      <span>{text}</span>
      <IconButton icon={X} label="Dismiss" onClick={() => setDismissedText(text)} />
    </div>
  );
}
