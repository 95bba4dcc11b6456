import type { IconNode } from "lucide";
import { h } from "preact";

/** Renders a lucide icon. It is decorative (`aria-hidden`), so adjacent text must provide the label. */
export function Icon({ icon, size = 16 }: { icon: IconNode; size?: number }) {
  return (
    <svg class="atlas-icon" width={size} height={size} viewBox="0 0 24 24" aria-hidden="true">
      {icon.map(([tag, attributes]) => h(tag, attributes))}
    </svg>
  );
}
