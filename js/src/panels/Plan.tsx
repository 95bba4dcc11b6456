import { ChevronRight, X } from "lucide";
import { useAction, useChatContext } from "../chat/ChatContext";
import { Icon } from "../components/Icon";
import { getItinerary, type Stop, toDisplayText } from "./itinerary";
import { formatCount } from "./meter/format";

/** Lists the itinerary's stops by day, independently of the map. */
export function Plan() {
  const { store, info, isLive } = useChatContext();
  const { title, note, stops } = getItinerary(store.state.value);
  const indicesByDay = new Map<string, number[]>();
  stops.forEach((stop, index) => {
    const day = toDisplayText(stop?.day);
    indicesByDay.set(day, indicesByDay.get(day) ?? []);
    indicesByDay.get(day)?.push(index);
  });
  const sortedDays = [...indicesByDay].sort(([a], [b]) => a.localeCompare(b, undefined, { numeric: true }));
  const notes = [note, info.value?.mapNote].filter(Boolean).join(" ");
  return (
    <details class="atlas-plan" open>
      <summary class="atlas-toggle">
        <b>{isLive ? "Your plan" : "Plan"}</b>
        <span class="atlas-gist">{title}</span>
        <span>{formatCount(stops.length, "stop")}</span>
        <Icon icon={ChevronRight} size={14} />
      </summary>
      {/* A replay has no buttons here, so the container must be focusable for keyboard scrolling. */}
      <div class="atlas-plan-body" tabIndex={isLive ? undefined : 0}>
        {notes && <p class="atlas-aside">{notes}</p>}
        {sortedDays.map(([day, indices]) => (
          <div key={day}>
            {day && <div class="atlas-day">Day {day}</div>}
            <ul>
              {indices.map((index) => (
                <PlanStop key={index} index={index} stop={stops[index] ?? null} />
              ))}
            </ul>
          </div>
        ))}
      </div>
    </details>
  );
}

function PlanStop({ index, stop }: { index: number; stop: Stop | null }) {
  const { send } = useAction();
  const { info, isLive } = useChatContext();
  const colours = info.value?.pinColours ?? {};
  const kind = toDisplayText(stop?.kind);
  const name = toDisplayText(stop?.name) || `Stop ${index + 1}`;
  const label = (
    <>
      <span
        class="atlas-number"
        style={{ background: colours[Object.hasOwn(colours, kind) ? kind : "stop"] }}
      >
        {index + 1}
      </span>
      <span class="atlas-plan-name">{name}</span>
      <small>{toDisplayText(stop?.time)}</small>
    </>
  );
  if (!isLive) return <li class="atlas-plan-stop">{label}</li>;
  return (
    <li>
      <button
        type="button"
        class="atlas-plan-stop"
        title="Show on the map"
        onClick={() => send({ type: "focus_map", index })}
      >
        {label}
      </button>
      <button
        type="button"
        class="atlas-button atlas-quiet"
        aria-label={`Remove ${name}`}
        title="Remove"
        onClick={({ detail }) => detail < 2 && send({ type: "remove_stop", index, stop })}
      >
        <Icon icon={X} size={14} />
      </button>
    </li>
  );
}
