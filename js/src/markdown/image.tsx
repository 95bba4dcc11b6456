import { Image, ImageOff } from "lucide";
import { render } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "../components/Icon";
import { decodeEntities } from "./decodeEntities";
import type { VirtualNode } from "./patch";
import { parseHttpUrl, parseSafeUrl } from "./urls";

/** Fetching an image can leak data in its URL to the server, so loading requires a click. */
export function createImageNode(href: string, description: string): VirtualNode {
  const url = parseHttpUrl(href);
  if (!url) return description || "[image]";
  const renderInto = (element: HTMLElement) =>
    render(<ClickToLoadImage key={url.href} url={url} description={description} />, element);
  return {
    tag: "span",
    attributes: { class: "atlas-image" },
    content: { key: `${url} ${description}`, renderInto },
  };
}

export function createHtmlImageNode(tag: string): VirtualNode | undefined {
  if (!/^<img\s/i.test(tag)) return;
  const getAttribute = (name: string) => {
    const match = new RegExp(`\\s${name}\\s*=\\s*(?:"([^"]*)"|'([^']*)'|([^\\s>]+))`, "i").exec(tag);
    return decodeEntities(match?.slice(1).join("") ?? "");
  };
  return parseSafeUrl(getAttribute("src")) && createImageNode(getAttribute("src"), getAttribute("alt"));
}

function ClickToLoadImage({ url, description }: { url: URL; description: string }) {
  const [state, setState] = useState<"waiting" | "shown" | "failed">("waiting");
  if (state === "shown") {
    return (
      <img referrerpolicy="no-referrer" src={url.href} alt={description} onError={() => setState("failed")} />
    );
  }
  const loadImage = (event: Event) => {
    // The image may be inside a link.
    event.preventDefault();
    setState("shown");
  };
  return (
    <button type="button" class="atlas-button" title={url.href} onClick={loadImage}>
      <Icon icon={state === "failed" ? ImageOff : Image} />
      <span>
        {state === "failed" ? "Could not load" : "Load"} image from {url.host}
        {description && <span class="atlas-image-description"> {description}</span>}
      </span>
    </button>
  );
}
