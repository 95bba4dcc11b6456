import type { ComponentChildren } from "preact";
import { useStyles } from "../../shared";
import css from "./builder.css";

/** The root element of each component in this chunk. It adds the stylesheet. */
export function BuilderRoot({ kind, children }: { kind: string; children: ComponentChildren }) {
  return (
    <div ref={useStyles(css)} class={`atlas-builder ${kind}`}>
      {children}
    </div>
  );
}
