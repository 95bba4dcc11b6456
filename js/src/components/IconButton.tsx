import type { IconNode } from "lucide";
import { Icon } from "./Icon";

interface Props {
  icon: IconNode;
  label: string;
  disabled?: boolean;
  expanded?: boolean;
  onClick(): void;
}

/** Ignores the second click of a double click, since the first may have changed the button. */
export function IconButton({ icon, label, disabled, expanded, onClick }: Props) {
  return (
    <button
      type="button"
      class="atlas-button atlas-quiet"
      aria-label={label}
      aria-expanded={expanded}
      title={label}
      disabled={disabled}
      onClick={({ detail }) => detail < 2 && onClick()}
    >
      <Icon icon={icon} size={15} />
    </button>
  );
}
