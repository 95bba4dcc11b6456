import { isContainer } from "../../../shared";
import type { Difference } from "./difference";

/** A branch is open by default if it contains the last change, or is within both of these limits. */
const MAX_AUTO_OPEN_DEPTH = 1;
const MAX_AUTO_OPEN_CHILD_COUNT = 12;

export interface TreeNode {
  /** A JSON Pointer. A removed entry has a suffix, because another item may have its index. */
  id: string;
  parent: string;
  key: string;
  value: unknown;
  level: number;
  index: number;
  siblingCount: number;
  /** Undefined for a leaf node. */
  isOpen?: boolean;
  change?: Difference;
}

/** Returns the visible nodes in display order. `openOverrides` has the user's open state by node ID. */
export function flattenTree(
  state: unknown,
  change: Difference | undefined,
  openOverrides: Map<string, boolean>,
) {
  const nodes: TreeNode[] = [];
  const appendChildren = (
    branch: object,
    branchChange: Difference | undefined,
    parent: string,
    level: number,
  ) => {
    const nestedChange = branchChange?.kind === "inside" ? branchChange : undefined;
    const currentEntries = Object.entries(branch);
    const entries = currentEntries.concat(nestedChange?.removed ?? []);
    entries.forEach(([key, value], index) => {
      const isRemoved = index >= currentEntries.length;
      const id = `${parent}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}${isRemoved ? " (removed)" : ""}`;
      const change = isRemoved ? ({ kind: "removed" } as const) : nestedChange?.children.get(key);
      const childCount = isContainer(value) ? Object.keys(value).length : 0;
      const containsChange = change?.kind === "inside";
      const startsOpen =
        containsChange ||
        (level <= MAX_AUTO_OPEN_DEPTH && childCount <= MAX_AUTO_OPEN_CHILD_COUNT && !isRemoved);
      const isOpen = childCount || containsChange ? (openOverrides.get(id) ?? startsOpen) : undefined;
      nodes.push({ id, parent, key, value, level, index, siblingCount: entries.length, isOpen, change });
      if (isOpen) appendChildren(value, change, id, level + 1);
    });
  };
  if (isContainer(state)) appendChildren(state, change, "", 1);
  return nodes;
}

/** A change is marked on the changed node, or on the collapsed branch that contains it. */
export const isMarked = ({ change, isOpen }: TreeNode) =>
  change !== undefined && !(change.kind === "inside" && isOpen);
