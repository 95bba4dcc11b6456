import type { ComponentType } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import { Skeleton } from "../cards/Skeleton";
import { loadChunk } from "../transport/lazy";

/** Renders a component that a lazy chunk exports: `<LazyPanel chunk="tools" name="ToolsPanel" />`. */
export function LazyPanel<Props extends object>({
  chunk,
  name,
  props,
}: {
  chunk: string;
  name: string;
  props?: Props;
}) {
  const [[Panel, loadError], setLoaded] = useState<[ComponentType<Props> | undefined, string]>([
    undefined,
    "",
  ]);
  const [renderError] = useErrorBoundary();
  useEffect(() => {
    loadChunk<Record<string, ComponentType<Props>>>(chunk).then(
      (exported) => setLoaded([exported[name], ""]),
      (error: Error) => setLoaded([undefined, error.message]),
    );
  }, [chunk, name]);
  if (renderError) return <p class="atlas-refusal">This could not be drawn: {String(renderError)}</p>;
  if (loadError) return <p class="atlas-refusal">This could not be loaded. {loadError}</p>;
  return Panel ? <Panel {...(props as Props)} /> : <Skeleton lines={3} />;
}
