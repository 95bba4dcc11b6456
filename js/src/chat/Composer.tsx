import { ArrowUp, ImagePlus, Mic, Square } from "lucide";
import { useRef } from "preact/hooks";
import { ErrorMessage } from "../components/ErrorMessage";
import { Icon } from "../components/Icon";
import { IconButton } from "../components/IconButton";
import { AttachmentList } from "./AttachmentList";
import { useChatContext } from "./ChatContext";
import type { Outbox } from "./Outbox";
import { IMAGE_TYPES } from "./prepareImage";
import { useDictation } from "./useDictation";

export function Composer({ outbox }: { outbox: Outbox }) {
  const { store } = useChatContext();
  const { draft, errorMessage, attachments } = outbox;
  const fileInput = useRef<HTMLInputElement>(null);
  const dictation = useDictation(outbox);
  const isRunning = store.isRunning.value;
  const hasContent = draft.value.trim() !== "" || attachments.ready.value.length > 0;
  const canSend = hasContent && attachments.preparingCount.value === 0;

  const submitDraft = () => {
    if (!canSend) return;
    dictation?.drop();
    outbox.sendDraft();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    submitDraft();
  };

  return (
    <footer class="atlas-composer">
      <ErrorMessage text={errorMessage.value} />
      <AttachmentList attachments={attachments} />
      <div class="atlas-composer-box">
        <div class="atlas-grow" data-text={draft.value}>
          <textarea
            aria-label="Message"
            data-focus-home
            rows={1}
            placeholder={
              store.calls.waitingCalls.value.length
                ? "Decide above, or type what you want instead"
                : "Message"
            }
            value={draft.value}
            onInput={({ currentTarget }) => {
              dictation?.drop();
              draft.value = currentTarget.value;
            }}
            onKeyDown={onKeyDown}
          />
        </div>
        <input
          ref={fileInput}
          type="file"
          accept={IMAGE_TYPES.join()}
          multiple
          hidden
          onChange={({ currentTarget }) => {
            attachments.addFiles(Array.from(currentTarget.files ?? []));
            currentTarget.value = "";
          }}
        />
        <IconButton icon={ImagePlus} label="Attach images" onClick={() => fileInput.current?.click()} />
        {dictation && (
          <button
            type="button"
            class="atlas-button atlas-quiet"
            aria-label="Dictate"
            aria-pressed={dictation.isListening}
            title="Dictate. Your browser may send the audio to its vendor."
            onClick={dictation.toggle}
          >
            <Icon icon={Mic} size={15} />
          </button>
        )}
        {isRunning && (
          <button
            type="button"
            class="atlas-button atlas-stop"
            aria-label="Stop"
            title="Stop"
            onClick={({ detail }) => detail < 2 && outbox.stopTurn()}
          >
            <Icon icon={Square} size={12} />
          </button>
        )}
        {(hasContent || !isRunning) && (
          <button
            type="button"
            class="atlas-button atlas-primary"
            aria-label="Send"
            title="Send"
            disabled={!canSend}
            onClick={submitDraft}
          >
            <Icon icon={ArrowUp} />
          </button>
        )}
      </div>
    </footer>
  );
}
