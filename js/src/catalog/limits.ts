// Python validates a surface before sending it, but operations may come from a file, and shared state
// and user input are known only here. The first four limits match src/atlas_widgets/ui/limits.py.
export const MAX_DEPTH = 50;
export const MAX_RENDERED_COUNT = 20_000;
export const MAX_LIST_GAP = 1_000;
export const MAX_SURFACE_COUNT = 20;

/** For a whole card, where a simple component costs 1. See cost.ts. */
export const MAX_COST = 100_000;
/** Function calls and interpolations in one component. */
export const MAX_STEP_COUNT = 5_000;
export const MAX_FORMATTED_LENGTH = 100_000;
export const MATCH_TIMEOUT_MS = 1_500;
