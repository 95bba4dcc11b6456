import { Children, Node } from "../Node";
import type { ViewProps } from "../types";
import { toText } from "../values";

/** Containers differ only in their styles. */
export function Container({ props, instance }: ViewProps<"Row" | "Column" | "List" | "Stack" | "Grid">) {
  return <Children of={props.children} instance={instance} />;
}

export function Section({ props, instance }: ViewProps<"Section">) {
  const [title, description] = [toText(props.title), toText(props.description)];
  return (
    <>
      {(title || description) && (
        <div>
          {title && <h4 class="atlas-ui-title">{title}</h4>}
          {description && <div class="atlas-ui-note">{description}</div>}
        </div>
      )}
      <Children of={props.children} instance={instance} />
    </>
  );
}

export function Card({ props, instance }: ViewProps<"Card">) {
  return <Node id={toText(props.child)} scope={instance.scope} />;
}

export function Divider({ props }: ViewProps<"Divider">) {
  return <hr aria-orientation={props.axis === "vertical" ? "vertical" : undefined} />;
}
