import { signal } from "@preact/signals";
import { Activity, History, Map as MapIcon } from "lucide";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { ChatContext, type ChatContextValue } from "../chat/ChatContext";
import { Transcript } from "../chat/Transcript";
import { Icon } from "../components/Icon";
import { IconButton } from "../components/IconButton";
import { LazyPanel } from "../components/LazyPanel";
import type { ChatInfo } from "../generated/payloads";
import { getItinerary } from "../panels/itinerary";
import { Meter } from "../panels/meter/Meter";
import { Plan } from "../panels/Plan";
import { Split } from "../panels/Split";
import type { LogEvent } from "../store/events";
import { useStyles } from "../styles/useStyles";
import { Controls } from "./Controls";
import { Playback } from "./Playback";
import css from "./player.css";

/** Built by replay/html/props.py. */
export interface PlayerProps {
  events: LogEvent[];
  title: string;
  modules: Record<string, string>;
  pinColours: Record<string, string>;
  /** SVG images of the route, each with the number of state events after which it applies. */
  routes: [stateChanges: number, svg: string][];
}

const rejectRequest = () => Promise.reject(new Error("This is a recording."));

/** Fills its parent, which must have a height and be inside a `Frame`. */
export function Player({ events, title, modules, pinColours, routes }: PlayerProps) {
  const [showsRoute, setShowsRoute] = useState(false);
  const [isInspecting, setInspecting] = useState(false);
  const playback = useMemo(() => new Playback(events), [events]);
  const { store, rewindCount } = playback.current.value;
  const context = useMemo<ChatContextValue>(() => {
    const info = signal({ modules, pinColours } as ChatInfo);
    return { store, info, isLive: false, sendAction: rejectRequest, embedWidget: rejectRequest };
  }, [store, modules, pinColours]);
  useLayoutEffect(() => () => playback.pause(), [playback]);

  // The pane is rendered from the start, to avoid a layout shift during playback.
  const hasRoute = routes.length > 0;
  const changeCount = store.sharedState.changeCount.value;
  const svg = routes.findLast(([minChangeCount]) => minChangeCount <= changeCount)?.[1];
  const hasStops = getItinerary(store.state.value).stops.length > 0;
  const pane = (
    <aside class="atlas-map-pane" aria-label="Itinerary">
      {hasStops && <Plan />}
      <div class="atlas-route">
        {svg ? (
          <img alt="Map of the route" src={`data:image/svg+xml,${encodeURIComponent(svg)}`} />
        ) : (
          <small>No stops on the map yet</small>
        )}
      </div>
    </aside>
  );
  return (
    <div class={`atlas-player ${hasRoute && showsRoute ? "atlas-shows-route" : ""}`} ref={useStyles(css)}>
      <ChatContext.Provider value={context}>
        <header class="atlas-header">
          <span class="atlas-avatar">
            <Icon icon={History} size={14} />
          </span>
          <b class="atlas-title">{title || "Conversation"}</b>
          <span class="atlas-chip">Replay</span>
          <Meter />
          {hasRoute && (
            <button
              type="button"
              class="atlas-button atlas-route-switch"
              aria-pressed={showsRoute}
              onClick={() => setShowsRoute(!showsRoute)}
            >
              <Icon icon={MapIcon} size={14} />
              Route
            </button>
          )}
          <IconButton
            icon={Activity}
            label="Inspector"
            expanded={isInspecting}
            onClick={() => setInspecting(!isInspecting)}
          />
        </header>
        <Split side={hasRoute && pane}>
          <Transcript key={`${rewindCount} ${store.historyVersion.value}`} />
        </Split>
        {isInspecting && (
          <div class="atlas-player-inspector">
            <LazyPanel chunk="inspector" name="Inspector" />
          </div>
        )}
      </ChatContext.Provider>
      <Controls playback={playback} />
    </div>
  );
}
