// Removing a focused control moves focus to the body, where keys trigger the notebook's shortcuts.
import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";

/** Excludes buttons, so that a repeated key press cannot activate the next card's button. */
const FALLBACK_SELECTOR = "article, aside, form, li, section, [tabindex]";

const isActive = (element: Element) => (element.getRootNode() as Document).activeElement === element;
const isUsable = (element: Element) => element.isConnected && !element.closest(":disabled, [inert]");

/** A ref callback that focuses a field when it mounts. */
export const focusOnMount = (field: HTMLElement | null) => field?.focus();

/** Focuses `element`. A non-focusable element gets a temporary `tabindex`, which is removed on blur. */
export function focusElement(element: HTMLElement): void {
  if (element.tabIndex < 0 && !element.hasAttribute("tabindex")) {
    element.tabIndex = -1;
    // Blur also fires when the window loses focus, in which case `element` stays the active element.
    element.onblur = () => isActive(element) || element.removeAttribute("tabindex");
  }
  element.focus({ preventScroll: true });
}

/**
 * When the focused control is removed or disabled, moves focus to its nearest remaining ancestor that matches
 * `FALLBACK_SELECTOR`, or to that ancestor's `data-focus-home` descendant.
 */
export function useFocusRecovery(root: RefObject<HTMLElement | null>): void {
  useLayoutEffect(() => {
    const frame = root.current as HTMLElement;
    let focusPath: HTMLElement[] = [];

    const recoverFocus = () => {
      const [focused, ...ancestors] = focusPath;
      if (!focused || (isActive(focused) && isUsable(focused))) return;
      focusPath = [];
      observer.disconnect();
      const hasFocusMoved = !isActive(focused) && document.activeElement !== document.body;
      if (isUsable(focused) || hasFocusMoved) return;
      const fallback = ancestors.find(
        (ancestor) => isUsable(ancestor) && ancestor.matches(FALLBACK_SELECTOR),
      );
      const preferredTargets = fallback?.querySelectorAll<HTMLElement>("[data-focus-home]") ?? [];
      if (fallback) focusElement([...preferredTargets].find(isUsable) ?? fallback);
    };
    const observer = new MutationObserver(recoverFocus);

    frame.addEventListener("focusin", (event) => {
      const path = event.composedPath() as HTMLElement[];
      focusPath = path.slice(path.indexOf(event.target as HTMLElement), path.indexOf(frame) + 1);
      observer.observe(frame, { subtree: true, childList: true, attributeFilter: ["disabled", "inert"] });
    });
    frame.addEventListener("focusout", () => setTimeout(recoverFocus));
    return () => observer.disconnect();
  }, []);
}
