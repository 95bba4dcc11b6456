import type { ComponentChildren } from "preact";

/** A panel that overlays the conversation below the header. */
export function Drawer(props: { label: string; kind?: string; children: ComponentChildren }) {
  return (
    <section class={`atlas-drawer ${props.kind ?? ""}`} aria-label={props.label} data-focus-home>
      {props.children}
    </section>
  );
}
