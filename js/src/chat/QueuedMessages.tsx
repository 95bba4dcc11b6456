import { useEffect, useState } from "preact/hooks";
import type { QueuedPrompt } from "../generated/payloads";
import { formatCount } from "../panels/meter/format";
import type { Outbox } from "./Outbox";

const SLOW_SEND_THRESHOLD_MS = 600;

const formatSummary = (text: string, imageCount = 0) =>
  imageCount ? `${text} (${formatCount(imageCount, "image")})`.trim() : text;

/** Prompts that are not in the log yet. */
export function QueuedMessages({ queued, outbox }: { queued: QueuedPrompt[]; outbox: Outbox }) {
  const sending = outbox.sending.value;
  const [isSlow, setSlow] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSlow(sending.length > 0), sending.length ? SLOW_SEND_THRESHOLD_MS : 0);
    return () => clearTimeout(timer);
  }, [sending.length]);

  const rows = [
    ...queued.map(({ text, shown, images }) => [shown || formatSummary(text, images), "Queued"]),
    ...(isSlow
      ? sending.map(({ text, images }) => [
          formatSummary(text, images.length),
          "Waiting for the kernel, which is busy or has stopped",
        ])
      : []),
  ];
  return (
    <>
      {rows.map(([text, statusText], index) => (
        <div class="atlas-unsent" key={index}>
          <div class="atlas-prompt">{text}</div>
          <small>{statusText}</small>
        </div>
      ))}
    </>
  );
}
