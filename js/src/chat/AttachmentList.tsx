import { X } from "lucide";
import { useEffect, useMemo } from "preact/hooks";
import { IconButton } from "../components/IconButton";
import type { Attachment, Attachments } from "./Attachments";

/** Thumbnails of the images that have not been sent yet. */
export function AttachmentList({ attachments }: { attachments: Attachments }) {
  const { ready, preparingCount } = attachments;
  if (ready.value.length + preparingCount.value === 0) return null;
  return (
    <ul class="atlas-tray" aria-label="Attached images">
      {ready.value.map((image) => (
        <li key={image}>
          <Thumbnail image={image} />
          <IconButton icon={X} label={`Remove ${image.name}`} onClick={() => attachments.remove(image)} />
        </li>
      ))}
      {preparingCount.value > 0 && <li aria-label="Preparing an image" aria-busy />}
    </ul>
  );
}

function Thumbnail({ image }: { image: Attachment }) {
  const url = useMemo(() => URL.createObjectURL(new Blob([image.bytes])), [image]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  return <img src={url} alt={image.name} title={image.name} />;
}
