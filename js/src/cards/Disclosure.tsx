import { ChevronRight } from "lucide";
import type { ComponentChildren } from "preact";
import { Icon } from "../components/Icon";

export function Disclosure({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <details class="atlas-disclosure">
      <summary class="atlas-toggle">
        {label}
        <Icon icon={ChevronRight} size={14} />
      </summary>
      {children}
    </details>
  );
}
