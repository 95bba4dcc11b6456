import { useState } from "preact/hooks";

/** Preact's `useId` counts from zero in each tree, and a notebook has many trees on one page. */
export function useUniqueId(): string {
  return useState(() => `atlas-ui-${Math.random().toString(36).slice(2)}`)[0];
}
