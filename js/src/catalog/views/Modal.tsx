import { X } from "lucide";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "../../shared";
import { Node } from "../Node";
import type { ComponentRef } from "../outline";
import type { SurfaceModel } from "../SurfaceModel";
import type { ViewProps } from "../types";
import { toText } from "../values";

const openers = new WeakMap<ComponentRef, HTMLElement>();

export function openDialog(surface: SurfaceModel, content: ComponentRef, event: Event): void {
  const dialog = { ...content };
  openers.set(dialog, event.currentTarget as HTMLElement);
  surface.openDialogs.value = [...surface.openDialogs.value, dialog];
}

/** Renders only the trigger; the surface renders the dialog. A Button trigger handles its own click. */
export function Modal({ props, instance: { surface, scope } }: ViewProps<"Modal">) {
  const id = toText(props.trigger);
  if (surface.getDefinition(id).value?.component === "Button") return <Node id={id} scope={scope} />;
  const handleClick = (event: Event) => {
    event.stopPropagation();
    openDialog(surface, { id: toText(props.content), scope }, event);
  };
  return (
    <button type="button" class="atlas-ui-trigger" aria-haspopup="dialog" onClickCapture={handleClick}>
      <Node id={id} scope={scope} />
    </button>
  );
}

/** Overlays only `surface`, so it cannot hide an approval card or the notebook. */
export function Dialog({ content, surface }: { content: ComponentRef; surface: SurfaceModel }) {
  const dialog = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => dialog.current?.focus(), []);

  function close() {
    const body = dialog.current?.closest(".atlas-ui-surface")?.firstElementChild as HTMLElement;
    surface.openDialogs.value = surface.openDialogs.value.slice(0, -1);
    // An inert element cannot receive focus, and the re-render that clears `inert` happens later.
    body.inert = surface.openDialogs.value.length > 0;
    openers.get(content)?.focus();
  }

  function closeOnEscape(event: KeyboardEvent) {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    close();
  }

  return (
    <div class="atlas-ui-overlay">
      <div class="atlas-ui-backdrop" aria-hidden="true" onClick={close} />
      <div role="dialog" aria-label="Details" tabIndex={-1} ref={dialog} onKeyDown={closeOnEscape}>
        <button type="button" class="atlas-ui-close" aria-label="Close" onClick={close}>
          <Icon icon={X} />
        </button>
        <Node {...content} />
      </div>
    </div>
  );
}
