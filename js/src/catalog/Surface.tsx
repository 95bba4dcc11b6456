import { useErrorBoundary, useLayoutEffect, useRef, useState } from "preact/hooks";
import { addStyles } from "../shared";
import { CardModel, type SurfaceProps } from "./CardModel";
import { Node, SurfaceContext } from "./Node";
import { ErrorNotice } from "./Notices";
import { getRefKey } from "./outline";
import type { SurfaceModel } from "./SurfaceModel";
import css from "./styles/catalog.css";
import { getErrorMessage, getOwnProperty, toText } from "./values";
import { Dialog } from "./views/Modal";

/** Renders the surfaces of one card. */
export function Surface(props: SurfaceProps) {
  const [card] = useState(() => new CardModel(props));
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => addStyles(element.current as Element, css), []);
  useLayoutEffect(() => card.update(props), [card, props]);

  const locked = card.locked.value;
  useLayoutEffect(() => {
    // A disabled control loses focus, and subsequent keystrokes would trigger notebook shortcuts.
    const root = element.current;
    if (locked && root?.matches(":focus-within")) root.focus({ preventScroll: true });
  }, [locked]);

  return (
    <div class="atlas-ui" ref={element} tabIndex={-1} data-answered={card.answer.value ? "" : undefined}>
      {card.surfaces.value.map((surface) => (
        <SurfaceView key={surface} surface={surface} />
      ))}
      {card.errorMessage.value && (
        <ErrorNotice>{`An update to this card was skipped. ${card.errorMessage.value}`}</ErrorNotice>
      )}
    </div>
  );
}

function SurfaceView({ surface }: { surface: SurfaceModel }) {
  const [error, retry] = useErrorBoundary();
  const failedRevision = useRef<number>(undefined);
  const revision = surface.revision.value;
  useLayoutEffect(() => {
    if (!error) failedRevision.current = undefined;
    else if (failedRevision.current === undefined) failedRevision.current = revision;
    else if (failedRevision.current !== revision) retry();
  });

  const errorMessage = surface.errorMessage.value ?? (error && getErrorMessage(error));
  if (errorMessage) {
    surface.renderCost = { cost: 0 };
    return <ErrorNotice>{`This card cannot be drawn. ${errorMessage}`}</ErrorNotice>;
  }
  const dialog = surface.openDialogs.value.at(-1);
  const author = toText(getOwnProperty(surface.theme, "agentDisplayName"));
  return (
    <SurfaceContext.Provider value={surface}>
      <div class="atlas-ui-surface" style={getAccentStyle(surface.theme)}>
        <div class="atlas-ui-body" inert={!!dialog}>
          {author && <div data-ui="Overline">{author}</div>}
          <Node id="root" scope="" />
        </div>
        {dialog && <Dialog key={getRefKey(dialog)} content={dialog} surface={surface} />}
      </div>
    </SurfaceContext.Provider>
  );
}

/** Accepts only a hex `primaryColor`, mixed with the text colour for contrast in light and dark themes. */
function getAccentStyle(theme: unknown) {
  const colour = toText(getOwnProperty(theme, "primaryColor"));
  if (!/^#[\da-f]{6}$/i.test(colour)) return undefined;
  return { "--atlas-accent": `color-mix(in srgb, ${colour} 60%, var(--atlas-text))` };
}
