import type { ComponentChildren, CSSProperties, DOMAttributes } from "preact";
import { useRef } from "preact/hooks";
import type { SettingsInfo } from "../generated/payloads";
import { isDark } from "../host/theme";
import { useChatContext } from "./ChatContext";
import { useFocusRecovery } from "./focus";

const MAP_KEYS = /^(Arrow|[+=-]$)/;

function stopKeyPropagation(event: KeyboardEvent): void {
  // Leaflet listens for its keys on the document.
  const isForMap = (event.target as Element).matches(".leaflet-container") && MAP_KEYS.test(event.key);
  if (!isForMap) event.stopPropagation();
}

/** The root of a view. Applies the chat's or the host's theme, and stops key event propagation. */
export function Frame(props: {
  kind: string;
  label: string;
  style?: CSSProperties;
  handlers?: DOMAttributes<HTMLElement>;
  children: ComponentChildren;
}) {
  const root = useRef<HTMLElement>(null);
  useFocusRecovery(root);
  // In a replay the context is missing at this level, or has no settings.
  const settings: SettingsInfo | undefined = useChatContext()?.info.value?.settings;
  const theme = settings?.theme ?? "host";
  const usesDarkTheme = theme === "host" ? isDark.value : theme === "dark";
  const themeClasses = `${usesDarkTheme ? "atlas-dark" : ""} ${usesDarkTheme === isDark.value ? "" : "atlas-own-theme"}`;
  return (
    <section
      ref={root}
      class={`atlas atlas-frame ${props.kind} ${themeClasses} mathjax_ignore tex2jax_ignore`}
      style={props.style}
      aria-label={props.label}
      data-lm-suppress-shortcuts
      onKeyDown={stopKeyPropagation}
      onKeyUp={stopKeyPropagation}
      {...props.handlers}
    >
      {props.children}
    </section>
  );
}
