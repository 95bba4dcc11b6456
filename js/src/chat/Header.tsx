import { Sparkles } from "lucide";
import type { ComponentChildren } from "preact";
import { Icon } from "../components/Icon";
import type { ChatInfo } from "../generated/payloads";
import { getHueClass, useChatContext } from "./ChatContext";

const DEMO_HINT = "Rules, not an AI. Connect a real model in Settings, or pass model=.";

export function Header({ info, children }: { info: ChatInfo; children?: ComponentChildren }) {
  const { store } = useChatContext();
  const isRunning = store.isRunning.value;
  const agent = isRunning ? store.agent.value : info.agent;
  const isWaiting = store.calls.waitingCalls.value.length > 0;
  return (
    <header class={`atlas-header ${getHueClass(store, agent)}`}>
      <span class="atlas-avatar">
        <Icon icon={Sparkles} size={14} />
      </span>
      <div class="atlas-identity">
        <b class="atlas-title">{agent}</b>
        <span class={`atlas-activity ${isWaiting ? "atlas-needs-you" : ""}`}>
          {isRunning && <span>{isWaiting ? "Waiting for you" : "Working"}</span>}
        </span>
        <span
          class={`atlas-chip atlas-model ${info.isDemo || !info.model ? "atlas-caution" : ""}`}
          title={info.isDemo ? DEMO_HINT : (info.model ?? undefined)}
        >
          {info.model ?? "No model"}
        </span>
      </div>
      {children}
    </header>
  );
}
