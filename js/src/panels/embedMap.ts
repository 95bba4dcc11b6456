import type { AnyModel } from "@anywidget/types";
import { type EmbeddedWidget, embedWidget, findEnclosingMap } from "../host/leaflet";

interface PannableMap {
  panBy(offset: unknown, options?: object): unknown;
}

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
const patchedMaps = new WeakSet<object>();

/** Leaflet animates pans in JavaScript, which CSS cannot disable, so wrap `panBy`, which every pan calls. */
function respectReducedMotion(map: object | undefined): void {
  if (!map || patchedMaps.has(map)) return;
  patchedMaps.add(map);
  const panBy = (map as PannableMap).panBy.bind(map);
  (map as PannableMap).panBy = (offset, options) =>
    panBy(offset, reducedMotion.matches ? { ...options, animate: false } : options);
}

/** Embeds the map widget. The Leaflet object exists only after layout, so `remeasure` patches it. */
export async function embedMap(chat: AnyModel, id: string, host: HTMLElement): Promise<EmbeddedWidget> {
  const { updateSize: remeasure, remove } = await embedWidget(chat, id, host);
  return {
    remove,
    updateSize() {
      remeasure();
      const container = host.querySelector(".leaflet-container");
      if (container) findEnclosingMap(container, chat, id).then(respectReducedMotion);
    },
  };
}
