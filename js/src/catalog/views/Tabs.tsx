import { useState } from "preact/hooks";
import { createTabKeyHandler } from "../../components/createTabKeyHandler";
import { Node } from "../Node";
import type { ViewProps } from "../types";
import { useUniqueId } from "../useUniqueId";
import { toText } from "../values";

export function Tabs({ props: { tabs }, instance }: ViewProps<"Tabs">) {
  const [selectedIndex, setSelectedIndex] = useState(0);
  const id = useUniqueId();
  const activeIndex = Math.min(selectedIndex, tabs.length - 1);

  return (
    <>
      <div role="tablist" onKeyDown={createTabKeyHandler(activeIndex, setSelectedIndex)}>
        {tabs.map((tab, index) => (
          <button
            key={index}
            type="button"
            role="tab"
            aria-selected={index === activeIndex}
            aria-controls={id}
            tabIndex={index === activeIndex ? 0 : -1}
            onClick={() => setSelectedIndex(index)}
          >
            {toText(tab.title)}
          </button>
        ))}
      </div>
      <div role="tabpanel" id={id} aria-label={toText(tabs[activeIndex]?.title)}>
        <Node key={activeIndex} id={toText(tabs[activeIndex]?.child)} scope={instance.scope} />
      </div>
    </>
  );
}
