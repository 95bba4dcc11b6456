import { useCallback } from "preact/hooks";
import { addStyles } from "./addStyles";

/** Returns a ref callback that adds the stylesheet `css` to the element's root when it mounts. */
export function useStyles(css: string) {
  return useCallback((element: Element | null) => void (element && addStyles(element, css)), [css]);
}
