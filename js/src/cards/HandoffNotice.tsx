import { ArrowRightLeft } from "lucide";
import { getHueClass, useChatContext } from "../chat/ChatContext";
import { Icon } from "../components/Icon";
import type { Handoff } from "../generated/payloads";

export function HandoffNotice({ handoff }: { handoff: Handoff }) {
  const { store } = useChatContext();
  return (
    <div class="atlas-handoff">
      <p>
        <Icon icon={ArrowRightLeft} size={14} />
        <span>
          <b class={getHueClass(store, handoff.source)}>{handoff.source}</b> handed off to{" "}
          <b class={getHueClass(store, handoff.target)}>{handoff.target}</b>
        </span>
      </p>
      {handoff.reason && <small>{handoff.reason}</small>}
    </div>
  );
}
