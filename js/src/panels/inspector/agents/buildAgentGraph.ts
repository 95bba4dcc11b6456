import type { UsageTracker } from "../../../store/UsageTracker";

/** A log from a file can name any number of agents. */
const MAX_AGENT_COUNT = 40;

/** Maps each agent to its handoff targets and whether each was used, including undeclared handoffs. */
export function buildAgentGraph(
  { turns, handoffs }: UsageTracker,
  activeAgent: string,
): Map<string, Map<string, boolean>> {
  const graph = new Map<string, Map<string, boolean>>();
  const addNode = (name: string) => {
    if (!graph.has(name) && (graph.size < MAX_AGENT_COUNT || name === activeAgent))
      graph.set(name, new Map());
    return graph.get(name);
  };
  const addEdge = (source: string, target: string, isTaken: boolean) => {
    const targets = addNode(source);
    if (addNode(target) && source !== target) targets?.set(target, isTaken);
  };
  for (const [source, targets] of Object.entries(turns.at(-1)?.team ?? {})) {
    addNode(source);
    for (const target of targets) addEdge(source, target, false);
  }
  for (const { source, target } of handoffs) addEdge(source, target, true);
  addNode(activeAgent);
  return graph;
}
