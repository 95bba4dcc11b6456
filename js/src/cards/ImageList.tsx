import type { ImageContent } from "../generated/payloads";

/** Uses data URLs from the log, so rendering makes no network request. */
export function ImageList({ images, small = false }: { images: ImageContent[]; small?: boolean }) {
  if (images.length === 0) return null;
  return (
    <div class={`atlas-pictures ${small ? "atlas-thumbnails" : ""}`}>
      {images.map(({ mimeType, data, name }, index) => (
        <img key={index} src={`data:${mimeType};base64,${data}`} alt={name || "Image"} />
      ))}
    </div>
  );
}
