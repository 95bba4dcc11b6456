import { ArrowRight } from "lucide";
import { format, getHueClass, Icon, useChatContext, useUsageTracker } from "../../../shared";
import { buildAgentGraph } from "./buildAgentGraph";
import { computeCircularLayout, createArrowPaths, NODE_SIZE, type Point } from "./circularLayout";

const MAX_HANDOFF_COUNT = 100;

export function Agents() {
  const { turns } = useUsageTracker();
  if (turns.length === 0) return <p class="atlas-nothing">The agents appear here once a turn starts.</p>;
  return (
    <div class="atlas-panes">
      <Graph />
      <Handoffs />
    </div>
  );
}

function Graph() {
  const { store } = useChatContext();
  const usageTracker = useUsageTracker();
  const activeAgent = store.agent.value;
  const team = buildAgentGraph(usageTracker, activeAgent);
  const names = [...team.keys()];
  const { width, height, centres } = computeCircularLayout(names.length);
  const getCentre = (name: string) => centres[names.indexOf(name)] as Point;
  const latestHandoff = usageTracker.handoffs.at(-1);
  // An agent has no colour until it appears in `store.agents`.
  const getColourClass = (name: string) =>
    store.agents.includes(name) ? getHueClass(store, name) : "atlas-unheard";
  const activity = store.isWorking.value
    ? "Working"
    : store.isRunning.value
      ? "Waiting for you"
      : "Spoke last";

  const edges = [...team].flatMap(([source, targets]) =>
    [...targets].map(([target, isTaken]) => {
      const { linePath, headPath } = createArrowPaths(getCentre(source), getCentre(target));
      const isLatest = latestHandoff?.source === source && latestHandoff.target === target;
      return (
        <g
          key={linePath}
          class={getColourClass(target)}
          data-handoff={isLatest ? "latest" : isTaken ? "taken" : "allowed"}
        >
          <path d={linePath} />
          <path d={headPath} />
        </g>
      );
    }),
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrollable region must be focusable
    <section class="atlas-graph" aria-label="Agent graph" tabIndex={0}>
      <div style={{ width: `${width}px`, height: `${height}px` }}>
        <svg width={width} height={height} aria-hidden="true">
          {edges}
        </svg>
        <ul>
          {[...team].map(([name, targets]) => {
            const { x, y } = getCentre(name);
            const nodeStyle = {
              left: `${x}px`,
              top: `${y}px`,
              width: `${NODE_SIZE.width}px`,
              height: `${NODE_SIZE.height}px`,
            };
            return (
              <li
                key={name}
                class={getColourClass(name)}
                style={nodeStyle}
                aria-current={name === activeAgent}
              >
                <b title={name}>{name}</b>
                {name === activeAgent && <small>{activity}</small>}
                {targets.size > 0 && (
                  <span class="atlas-unseen">Hands off to {[...targets.keys()].join(", ")}</span>
                )}
              </li>
            );
          })}
        </ul>
      </div>
    </section>
  );
}

function Handoffs() {
  const { store } = useChatContext();
  const { handoffs } = useUsageTracker();
  const visibleHandoffs = handoffs.slice(-MAX_HANDOFF_COUNT).reverse();
  return (
    <section class="atlas-details" aria-label="Handoffs">
      <header>
        <b>{handoffs.length ? format.formatCount(handoffs.length, "handoff") : "No handoffs yet"}</b>
        {handoffs.length > visibleHandoffs.length && <small>The latest {visibleHandoffs.length}</small>}
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a scrollable region must be focusable */}
      <ol class="atlas-handoffs" aria-live="polite" tabIndex={0}>
        {visibleHandoffs.map(({ source, target, reason, turn }, index) => (
          <li key={handoffs.length - index}>
            <div>
              <b class={getHueClass(store, source)}>{source}</b>
              <Icon icon={ArrowRight} size={13} />
              <span class="atlas-unseen">to</span>
              <b class={getHueClass(store, target)}>{target}</b>
              <small>Turn {turn + 1}</small>
            </div>
            {reason && <small>{reason}</small>}
          </li>
        ))}
      </ol>
    </section>
  );
}
