import { ArrowRight, KeyRound, Sparkles } from "lucide";
import { Icon } from "../components/Icon";
import { LazyPanel } from "../components/LazyPanel";
import type { ChatInfo } from "../generated/payloads";
import { useChatContext } from "./ChatContext";
import type { Outbox } from "./Outbox";

interface Props {
  info: ChatInfo;
  onSettings(): void;
}

const SETUP_MESSAGES = {
  model: "This chat needs a model to reply.",
  key: "This chat needs a key to reply.",
  working_key: "This chat needs a working key.",
  saved_key: "The demo model stands in until your saved model has its key.",
};

const isSetupRequired = ({ settings, isServed }: ChatInfo) =>
  !isServed && (settings.need === "model" || settings.need === "key");

/** The empty state of a chat. */
export function Welcome({ info, outbox, onSettings }: Props & { outbox: Outbox }) {
  if (isSetupRequired(info)) return <LazyPanel chunk="settings" name="Onboarding" />;
  return (
    <div class="atlas-welcome">
      <span class="atlas-avatar">
        <Icon icon={Sparkles} size={22} />
      </span>
      <b>{info.agent}</b>
      <p>{info.description || "Send a message to begin."}</p>
      <div class="atlas-samples">
        {info.samplePrompts.map((prompt) => (
          <button
            type="button"
            key={prompt}
            onClick={({ detail }) => detail < 2 && outbox.sendMessage(prompt)}
          >
            {prompt}
            <Icon icon={ArrowRight} size={14} />
          </button>
        ))}
      </div>
      {info.isDemo && !info.settings.need && !info.isServed && (
        <button type="button" class="atlas-button atlas-quiet" onClick={onSettings}>
          <Icon icon={KeyRound} size={14} />
          This is a scripted demo. Connect a real model
        </button>
      )}
    </div>
  );
}

/** Links to Settings when the model or API key is missing and onboarding is not displayed. */
export function SetupPrompt({ info, onSettings }: Props) {
  const isEmpty = useChatContext().store.itemCount.value === 0;
  const { need } = info.settings;
  if (!need || info.isServed || (isEmpty && isSetupRequired(info))) return null;
  return (
    <div class="atlas-notice atlas-need">
      <Icon icon={KeyRound} />
      <span>{SETUP_MESSAGES[need]}</span>
      <button type="button" class="atlas-button" onClick={onSettings}>
        {need === "model" ? "Connect a model" : "Enter a key"}
      </button>
    </div>
  );
}
