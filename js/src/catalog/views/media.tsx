// A request would disclose any data that the agent put in the URL, so remote media loads only on click.
import { type IconNode, Image as ImageIcon, ImageOff, Play } from "lucide";
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { parseHttpUrl } from "../../markdown/urls";
import { Icon } from "../../shared";
import type { ViewProps } from "../types";
import { toText } from "../values";

interface ClickToLoadProps {
  kind: "image" | "video" | "audio";
  icon: IconNode;
  sourceUrl: string;
  description?: string;
  children(source: { src: string; onError(): void }): ComponentChildren;
}

function ClickToLoad({ kind, icon, sourceUrl, description, children }: ClickToLoadProps) {
  const [allowedUrl, setAllowedUrl] = useState<string>();
  const [failedUrl, setFailedUrl] = useState<string>();
  const container = useRef<HTMLDivElement>(null);
  const url = parseHttpUrl(sourceUrl.trim());
  const isDataUrl = kind === "image" && sourceUrl.startsWith("data:image/");
  const hasFailed = failedUrl === sourceUrl;
  const isUnavailable = hasFailed || !url;
  const isVisible = (isDataUrl || (url && allowedUrl === sourceUrl)) && !hasFailed;
  const verb = kind === "image" ? "Load" : "Play";
  const actionLabel = isUnavailable ? `The ${kind} is not available` : `${verb} ${kind}`;
  const accessibleName = `${actionLabel}${url ? ` from ${url.host}` : ""}${description ? `: ${description}` : ""}`;

  function loadMedia() {
    setAllowedUrl(sourceUrl);
    setFailedUrl(undefined);
    // Move focus to the container before the button unmounts.
    container.current?.focus({ preventScroll: true });
  }

  return (
    <div class="atlas-ui-media" ref={container} tabIndex={-1}>
      {isVisible ? (
        children({ src: url?.href ?? sourceUrl, onError: () => setFailedUrl(sourceUrl) })
      ) : (
        <button
          type="button"
          class="atlas-ui-gate"
          disabled={!url}
          title={url?.href}
          aria-label={accessibleName}
          onClick={loadMedia}
        >
          <Icon icon={kind === "image" && isUnavailable ? ImageOff : icon} size={18} />
          <span>
            <span>{hasFailed ? actionLabel : description || actionLabel}</span>
            <small>{url?.host}</small>
          </span>
        </button>
      )}
    </div>
  );
}

export function Image({ props }: ViewProps<"Image">) {
  const description = toText(props.description);
  return (
    <ClickToLoad kind="image" icon={ImageIcon} sourceUrl={toText(props.url)} description={description}>
      {(source) => <img alt={description} referrerPolicy="no-referrer" {...source} />}
    </ClickToLoad>
  );
}

export function Video({ props }: ViewProps<"Video">) {
  return (
    <ClickToLoad kind="video" icon={Play} sourceUrl={toText(props.url)}>
      {(source) => <video controls autoPlay {...source} />}
    </ClickToLoad>
  );
}

export function AudioPlayer({ props }: ViewProps<"AudioPlayer">) {
  const description = toText(props.description);
  return (
    <ClickToLoad kind="audio" icon={Play} sourceUrl={toText(props.url)} description={description}>
      {(source) => <audio controls autoPlay aria-label={description || undefined} {...source} />}
    </ClickToLoad>
  );
}
