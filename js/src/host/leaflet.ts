// Accesses ipyleaflet's views through the widget manager.
import type { AnyModel } from "@anywidget/types";

export interface LeafletMap {
  invalidateSize(options: object): void;
  getContainer(): HTMLElement;
  getPane(name: string): HTMLElement;
  latLngToLayerPoint(latLng: [lat: number, lng: number]): { x: number; y: number };
  on(events: string, listener: () => void): void;
  off(events: string, listener: () => void): void;
}

interface MapView {
  luminoWidget: { constructor: { attach(widget: unknown, host: HTMLElement): void } };
  obj?: LeafletMap;
  remove(): void;
}

/** The parts of ipywidgets' manager that anywidget does not type. */
interface Manager {
  get_model(id: string): Promise<{ views: Record<string, Promise<MapView>> }>;
  create_view(model: unknown): Promise<MapView>;
}

export interface EmbeddedWidget {
  updateSize(): void;
  remove(): void;
}

/** Renders the ipyleaflet map `id` inside `host`. Rejects where that is unsupported, as in marimo. */
export async function embedWidget(parent: AnyModel, id: string, host: HTMLElement): Promise<EmbeddedWidget> {
  const manager = parent.widget_manager as unknown as Manager;
  const view = await manager.create_view(await manager.get_model(id));
  view.luminoWidget.constructor.attach(view.luminoWidget, host);
  return { updateSize: () => view.obj?.invalidateSize({ animate: false }), remove: () => view.remove() };
}

/** Among the views of the map widget `id`, finds the Leaflet map that contains `element`. */
export async function findEnclosingMap(
  element: Element,
  childModel: AnyModel,
  id: string,
): Promise<LeafletMap> {
  const { views } = await (childModel.widget_manager as unknown as Manager).get_model(id);
  const maps = (await Promise.all(Object.values(views))).map((view) => view.obj);
  return maps.find((map) => map?.getContainer().contains(element)) as LeafletMap;
}
