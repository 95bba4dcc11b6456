import { Maximize } from "lucide";
import { useEffect, useRef, useState } from "preact/hooks";
import { useAction, useChatContext } from "../chat/ChatContext";
import { Icon } from "../components/Icon";
import type { EmbeddedWidget } from "../host/leaflet";
import { Plan } from "./Plan";

const RESIZE_DEBOUNCE_MS = 120;
const TILE_ERROR_MESSAGE = "Map tiles did not load. Set chat.map.basemap to use another source.";
const MAP_UNSUPPORTED_MESSAGE = "This host cannot draw the map inside the chat.";

export function MapPane() {
  const { info } = useChatContext();
  const mapId = info.value?.mapId;
  return (
    <aside class="atlas-map-pane" aria-label="Itinerary">
      <Plan />
      {mapId && <LiveMap key={mapId} id={mapId} />}
    </aside>
  );
}

function LiveMap({ id }: { id: string }) {
  const { embedWidget: embed } = useChatContext();
  const { send } = useAction();
  const host = useRef<HTMLDivElement>(null);
  const [notice, setNotice] = useState("");

  useEffect(() => {
    const container = host.current as HTMLDivElement;
    let map: EmbeddedWidget | undefined;
    let timer: ReturnType<typeof setTimeout>;
    // Python fits the viewport. Unlike the map widget's own size update, this action reaches a busy kernel.
    const reportSize = () => {
      map?.updateSize();
      send({ type: "resize_map", width: container.clientWidth, height: container.clientHeight });
    };
    const observer = new ResizeObserver(() => {
      clearTimeout(timer);
      timer = setTimeout(reportSize, RESIZE_DEBOUNCE_MS);
    });
    const embedPromise = embed(id, container).then(
      (embedded) => {
        map = embedded;
        observer.observe(container);
      },
      () => setNotice(MAP_UNSUPPORTED_MESSAGE),
    );
    return () => {
      embedPromise.then(() => {
        clearTimeout(timer);
        observer.disconnect();
        map?.remove();
      });
    };
  }, []);

  if (notice === MAP_UNSUPPORTED_MESSAGE) return <p class="atlas-map-notice">{notice}</p>;
  const createTileHandler = (text: string) => (event: Event) => {
    if ((event.target as Element).matches(".leaflet-tile")) setNotice(text);
  };
  return (
    <div class="atlas-map">
      <div
        class="atlas-map-host"
        ref={host}
        onErrorCapture={createTileHandler(TILE_ERROR_MESSAGE)}
        onLoadCapture={createTileHandler("")}
      />
      <button
        type="button"
        class="atlas-button atlas-fit"
        aria-label="Show the whole trip"
        title="Show the whole trip"
        onClick={() => send({ type: "focus_map", index: null })}
      >
        <Icon icon={Maximize} size={14} />
      </button>
      {notice && <p class="atlas-map-notice">{notice}</p>}
    </div>
  );
}
