// The `_esm` of the widget that renders a long itinerary's pins. It is mounted in a control of the map.
import type { AnyWidget } from "@anywidget/types";
import { findEnclosingMap, type LeafletMap } from "../host/leaflet";
import { gunzip } from "../transport/gunzip";

/** Python has escaped the text in the markup. */
type Pin = [lat: number, lng: number, markup: string];

class MarkerLayer {
  private readonly element = document.createElement("div");
  private pins: Pin[] = [];

  constructor(private readonly map: LeafletMap) {
    this.element.className = "atlas-pin-sheet leaflet-zoom-hide";
    map.getPane("markerPane").append(this.element);
    map.on("zoom viewreset", this.updatePositions);
  }

  renderPins(pins: Pin[]): void {
    const markers = [...this.element.children];
    pins.forEach(([, , markup], index) => {
      if (markup !== this.pins[index]?.[2]) (markers[index] ?? this.addMarker()).innerHTML = markup;
    });
    for (const unusedMarker of markers.slice(pins.length)) unusedMarker.remove();
    this.pins = pins;
    this.updatePositions();
  }

  remove(): void {
    this.map.off("zoom viewreset", this.updatePositions);
    this.element.remove();
  }

  private addMarker(): Element {
    const marker = Object.assign(document.createElement("div"), {
      className: "leaflet-div-icon",
      tabIndex: 0,
    });
    return this.element.appendChild(marker);
  }

  private readonly updatePositions = () => {
    this.pins.forEach(([lat, lng], index) => {
      const { x, y } = this.map.latLngToLayerPoint([lat, lng]);
      (this.element.children[index] as HTMLElement).style.translate = `${x}px ${y}px`;
    });
  };
}

const widget: AnyWidget = {
  render({ model, el, signal }) {
    // A control is attached to its map only after it is rendered. A non-zero size signals the attachment.
    el.style.cssText = "width:1px;height:1px";
    const attachObserver = new ResizeObserver(async () => {
      if (!el.offsetWidth) return;
      attachObserver.disconnect();
      const map = await findEnclosingMap(el, model, model.get("_map_id"));
      if (signal.aborted) return;
      const layer = new MarkerLayer(map);
      const updatePins = async () => {
        const compressed = model.get("_pins");
        const pins = await gunzip(compressed).json();
        if (compressed === model.get("_pins")) layer.renderPins(pins);
      };
      model.on("change:_pins", updatePins);
      signal.addEventListener("abort", () => layer.remove());
      updatePins();
    });
    attachObserver.observe(el);
  },
};

export default widget;
