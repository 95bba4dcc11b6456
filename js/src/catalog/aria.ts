import { getOwnProperty, toText } from "./values";

/** Converts a component's `accessibility` property to ARIA attributes. */
export function getAriaAttributes({ accessibility }: { accessibility?: unknown }) {
  return {
    "aria-label": toText(getOwnProperty(accessibility, "label")) || undefined,
    "aria-description": toText(getOwnProperty(accessibility, "description")) || undefined,
  };
}
