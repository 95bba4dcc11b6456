import type { CallView } from "../store/items";
import { tryParseJson } from "../transport/json";
import { Disclosure } from "./Disclosure";
import { ImageList } from "./ImageList";
import { Repr } from "./Repr";
import { SurfaceView } from "./SurfaceView";
import { Value } from "./Value";

export function CallResult({ view }: { view: CallView }) {
  const { outcome, content = "", surfaces, status } = view;
  if (!outcome || status === "rejected") return null;
  const hasCard = surfaces.some((surface) => !surface.error);
  // A form's result may equal its submitted values, which the card already lists.
  const duplicatesFormValues =
    view.interrupt?.isForm &&
    JSON.stringify(tryParseJson(content)) === JSON.stringify(view.decision?.args ?? null);
  const hasValue = outcome.isJson ? content !== "null" : content !== "" && !outcome.html;
  return (
    <>
      {outcome.html && <Repr html={outcome.html} />}
      {(status === "cancelled" || status === "unknown") && <p class="atlas-aside">{content}</p>}
      {status === "error" && <p class="atlas-refusal">{content}</p>}
      {outcome.traceback && (
        <Disclosure label="Traceback">
          <pre class="atlas-trace">{outcome.traceback}</pre>
        </Disclosure>
      )}
      {status === "done" && !hasCard && !duplicatesFormValues && hasValue && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a scroller must be reachable by keyboard
        <div class="atlas-result" tabIndex={0}>
          <Value data={outcome.isJson ? (tryParseJson(content) ?? content) : content} />
        </div>
      )}
      <ImageList images={view.images ?? []} />
      {surfaces.map((surface) => (
        <SurfaceView key={surface.id} surface={surface} />
      ))}
    </>
  );
}
