// Renders the header and the inspector for a store. Tests supply events through `window.harness`.
import { signal } from "@preact/signals";
import { Settings } from "lucide";
import { options, render } from "preact";
import { ChatContext, type ChatContextValue } from "../src/chat/ChatContext";
import { Frame } from "../src/chat/Frame";
import { Header } from "../src/chat/Header";
import { LazyPanel } from "../src/components/LazyPanel";
import type { ChatInfo, Totals } from "../src/generated/payloads";
import { TurnSteps } from "../src/panels/inspector/waterfall/TurnSteps";
import { Meter } from "../src/panels/meter/Meter";
import { addStyles, EMPTY_TOTALS, getCost, getUsage, IconButton } from "../src/shared";
import type { LogEvent } from "../src/store/events";
import { Store } from "../src/store/Store";
import css from "../src/styles/index.css";
import { registerChunkSource } from "../src/transport/lazy";

const store = new Store();
const isInspecting = signal(false);

const harness = {
  store,
  /** The response to the `all_time` query, or the error message to reject it with. */
  allTime: EMPTY_TOTALS as Totals | string,
  /** The total number of component renders. */
  draws: 0,

  read: (json: string) => store.applyEvents(JSON.parse(json) as LogEvent[]),

  inspect() {
    isInspecting.value = true;
  },

  turns: () =>
    store.usageTracker.turns.map((turn) => ({
      finishReason: turn.finishReason,
      billed: turn.totals.rounds,
      usage: getUsage(turn.totals),
      cost: getCost(turn.totals),
      steps: new TurnSteps(store.log.events, turn).readNewEvents().steps,
    })),
};

const info = { agent: "Trip planner", model: "gemini:gemini-4-hydrogen" } as ChatInfo;
const query = async () => {
  if (typeof harness.allTime === "string") throw new Error(harness.allTime);
  return harness.allTime;
};
const context = { store, info: signal(info), isLive: true, query } as unknown as ChatContextValue;

function Page() {
  return (
    <Frame kind="atlas-chat" label="Chat" style={{ minHeight: "420px" }}>
      <Header info={info}>
        <Meter />
        {["One", "Two", "Three", "Four", "Five"].map((label) => (
          <IconButton key={label} icon={Settings} label={label} onClick={harness.inspect} />
        ))}
      </Header>
      {isInspecting.value && <LazyPanel chunk="inspector" name="Inspector" />}
    </Frame>
  );
}

registerChunkSource(async (name) => (await fetch(`${name}.js`)).blob());
document.body.style.margin = "0";
addStyles(document.body, css);
render(
  <ChatContext.Provider value={context}>
    <Page />
  </ChatContext.Provider>,
  document.body.appendChild(document.createElement("main")),
);

const previousDiffedHook = options.diffed;
options.diffed = (node) => {
  if (typeof node.type === "function") harness.draws++;
  previousDiffedHook?.(node);
};

Object.assign(window, { harness });
