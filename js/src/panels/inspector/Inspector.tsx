import { Braces, ChartGantt, List, Network } from "lucide";
import { useState } from "preact/hooks";
import { useUniqueId } from "../../catalog/useUniqueId";
import { createTabKeyHandler } from "../../components/createTabKeyHandler";
import { Icon, useStyles } from "../../shared";
import { Agents } from "./agents/Agents";
import { Events } from "./events/Events";
import css from "./index.css";
import { State } from "./state/State";
import { Waterfall } from "./waterfall/Waterfall";

const TABS = [
  { name: "Waterfall", icon: ChartGantt, Panel: Waterfall },
  { name: "Events", icon: List, Panel: Events },
  { name: "State", icon: Braces, Panel: State },
  { name: "Agents", icon: Network, Panel: Agents },
] as const;

/** Only the selected tab is mounted. */
export function Inspector() {
  const id = useUniqueId();
  const [selectedIndex, setSelectedIndex] = useState(0);
  const { Panel } = TABS[selectedIndex] ?? TABS[0];
  return (
    <section class="atlas-inspector" aria-label="Inspector" ref={useStyles(css)}>
      <div
        role="tablist"
        aria-label="Views of the log"
        onKeyDown={createTabKeyHandler(selectedIndex, setSelectedIndex)}
      >
        {TABS.map(({ name, icon }, index) => (
          <button
            key={name}
            type="button"
            role="tab"
            id={`${id}-${index}`}
            aria-controls={`${id}-panel`}
            aria-selected={index === selectedIndex}
            tabIndex={index === selectedIndex ? 0 : -1}
            onClick={() => setSelectedIndex(index)}
          >
            <Icon icon={icon} size={14} />
            {name}
          </button>
        ))}
      </div>
      <div role="tabpanel" id={`${id}-panel`} aria-labelledby={`${id}-${selectedIndex}`}>
        <Panel />
      </div>
    </section>
  );
}
