import { Bookmark, BookmarkCheck, MousePointerClick, Pencil, RotateCw } from "lucide";
import { useState } from "preact/hooks";
import { useAction, useChatContext } from "../chat/ChatContext";
import { focusOnMount } from "../chat/focus";
import { ErrorMessage } from "../components/ErrorMessage";
import { Icon } from "../components/Icon";
import { IconButton } from "../components/IconButton";
import type { PromptItem } from "../store/items";
import { ImageList } from "./ImageList";

export function PromptCard({ prompt, turn }: { prompt: PromptItem; turn: number }) {
  const { store, isLive, info } = useChatContext();
  const { send, isBlocked, errorMessage } = useAction();
  const [draft, setDraft] = useState<string | null>(null);
  const [isSaved, setSaved] = useState(false);
  const text = prompt.text.isFinished.value ? prompt.text.text : "";
  const canAct = isLive && turn >= 0 && prompt.displayText === undefined;
  const images = <ImageList images={prompt.images.value} small />;
  const saveTurn = async () => setSaved(await send({ type: "save", turn }));

  return (
    <>
      {draft === null ? (
        <div class="atlas-said">
          {canAct && (
            <div class="atlas-prompt-tools">
              {!info.value?.isServed && (
                <IconButton
                  icon={isSaved ? BookmarkCheck : Bookmark}
                  label={isSaved ? "Saved" : "Save this turn"}
                  onClick={saveTurn}
                />
              )}
              <IconButton
                icon={RotateCw}
                label="Ask again"
                onClick={() => send({ type: "redo", turn, text })}
              />
              <IconButton icon={Pencil} label="Change this prompt" onClick={() => setDraft(text)} />
            </div>
          )}
          <div class="atlas-sent">
            {images}
            {(prompt.displayText ?? text) && (
              <div class="atlas-prompt">
                {prompt.displayText && <Icon icon={MousePointerClick} size={14} />}
                {prompt.displayText ?? text}
              </div>
            )}
          </div>
        </div>
      ) : (
        <div class="atlas-card atlas-card-body atlas-shown atlas-form">
          {images}
          <textarea
            ref={focusOnMount}
            class="atlas-input"
            aria-label="Prompt"
            value={draft}
            onInput={({ currentTarget }) => setDraft(currentTarget.value)}
          />
          <small>
            The chat goes back to this point, and its present version is kept. What tools did is not undone.
          </small>
          <div class="atlas-decision">
            <span />
            <button type="button" class="atlas-button" onClick={() => setDraft(null)}>
              Cancel
            </button>
            <button
              type="button"
              class="atlas-button atlas-primary"
              disabled={isBlocked || store.isRunning.value}
              onClick={() => send({ type: "redo", turn, text: draft })}
            >
              Ask from here
            </button>
          </div>
        </div>
      )}
      <ErrorMessage text={errorMessage} />
    </>
  );
}
