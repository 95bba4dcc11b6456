// Diffs two states, so that changes from a snapshot are marked as precisely as changes from a patch.

import { isContainer } from "../../../shared";

export type Difference =
  | { kind: "added" | "removed" }
  | { kind: "changed"; before: unknown }
  | { kind: "inside"; children: Map<string, Difference>; removed: [string, unknown][] };

const isJsonEqual = (left: unknown, right: unknown) => JSON.stringify(left) === JSON.stringify(right);

export function computeDifference(before: unknown, after: unknown): Difference | undefined {
  if (!isContainer(before) || !isContainer(after) || Array.isArray(before) !== Array.isArray(after)) {
    return before === after || isJsonEqual(before, after) ? undefined : { kind: "changed", before };
  }
  const [oldEntries, newEntries] =
    Array.isArray(before) && Array.isArray(after)
      ? trimCommonEnds(before, after)
      : [new Map(Object.entries(before)), new Map(Object.entries(after))];
  const children = new Map<string, Difference>();
  for (const [key, value] of newEntries) {
    const childDifference = oldEntries.has(key)
      ? computeDifference(oldEntries.get(key), value)
      : ({ kind: "added" } as const);
    if (childDifference) children.set(key, childDifference);
  }
  const removed = [...oldEntries].filter(([key]) => !newEntries.has(key));
  return children.size || removed.length ? { kind: "inside", children, removed } : undefined;
}

/** Omits the common prefix and suffix, so that an insertion does not mark every later item as changed. */
function trimCommonEnds(before: unknown[], after: unknown[]) {
  const minLength = Math.min(before.length, after.length);
  let [prefixLength, suffixLength] = [0, 0];
  while (prefixLength < minLength && isJsonEqual(before[prefixLength], after[prefixLength])) prefixLength++;
  while (
    prefixLength + suffixLength < minLength &&
    isJsonEqual(before.at(-1 - suffixLength), after.at(-1 - suffixLength))
  )
    suffixLength++;
  const getChangedEntries = (items: unknown[]) =>
    new Map(
      items
        .slice(prefixLength, items.length - suffixLength)
        .map((item, index) => [String(prefixLength + index), item]),
    );
  return [getChangedEntries(before), getChangedEntries(after)] as const;
}
