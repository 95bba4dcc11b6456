import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { useAction, useChatContext } from "../chat/ChatContext";
import { ErrorMessage } from "../components/ErrorMessage";
import type { SurfaceItem } from "../store/items";
import { loadChunk } from "../transport/lazy";
import { Skeleton } from "./Skeleton";

type Catalog = typeof import("../entries/chunks/catalog");
const catalog = signal<Catalog | null>(null);

/** Renders generated UI. The catalog chunk is loaded when the first surface mounts. */
export function SurfaceView({ surface, readonly = false }: { surface: SurfaceItem; readonly?: boolean }) {
  const { store, info, isLive } = useChatContext();
  const { send, errorMessage } = useAction();
  const [loadError, setLoadError] = useState("");
  useEffect(() => {
    loadChunk<Catalog>("catalog").then(
      (loaded) => {
        catalog.value = loaded;
      },
      (error: Error) => setLoadError(`This card could not be drawn. ${error.message}`),
    );
  }, []);

  const Surface = catalog.value?.Surface;
  const error = surface.error || (Surface ? errorMessage : loadError);
  return (
    <>
      {!surface.error && !Surface && !loadError && <Skeleton lines={3} />}
      {!surface.error && Surface && (
        <Surface
          operations={surface.operations.value}
          modules={info.value?.modules ?? {}}
          state={store.state}
          answered={surface.answered.value}
          reusable={surface.reusable}
          readonly={readonly || !isLive}
          onAction={(action) => send({ type: "surface", messageId: surface.id, action: { ...action } })}
        />
      )}
      <ErrorMessage text={error} />
    </>
  );
}
