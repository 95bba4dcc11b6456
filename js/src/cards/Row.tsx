import { useErrorBoundary } from "preact/hooks";
import { getHueClass, useChatContext } from "../chat/ChatContext";
import type { TranscriptItem } from "../store/items";
import { CallCard } from "./CallCard";
import { Notice } from "./Notice";
import { PromptCard } from "./PromptCard";
import { SurfaceView } from "./SurfaceView";
import { TextPart } from "./TextPart";

/** Renders one transcript item in an error boundary, so that an error does not affect other rows. */
export function Row({ item }: { item: TranscriptItem }) {
  const { store, info } = useChatContext();
  const [renderError] = useErrorBoundary();
  return (
    <div class={`atlas-row ${getHueClass(store, item.agent)}`}>
      {item.showsAgentName && <div class="atlas-speaker">{item.agent || info.peek()?.agent}</div>}
      {renderError ? (
        <p class="atlas-refusal">This could not be drawn: {String(renderError)}</p>
      ) : (
        <RowContent item={item} />
      )}
    </div>
  );
}

function RowContent({ item }: { item: TranscriptItem }) {
  switch (item.kind) {
    case "prompt":
      return <PromptCard prompt={item} turn={item.turn} />;
    case "passage":
      return <TextPart item={item} />;
    case "call":
      return <CallCard call={item} />;
    case "surface":
      return (
        <div class="atlas-card atlas-card-body atlas-shown">
          <SurfaceView surface={item} />
        </div>
      );
    case "notice":
      return <Notice notice={item} turn={item.turn} />;
  }
}
