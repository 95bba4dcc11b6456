import { Pause, Play } from "lucide";
import { Icon } from "../components/Icon";
import type { Playback } from "./Playback";

const SPEEDS = [0.5, 1, 2, 4];

function formatTime(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

export function Controls({ playback }: { playback: Playback }) {
  const { duration, speed } = playback;
  const time = playback.time.value;
  const isPlaying = playback.isPlaying.value;
  return (
    <div class="atlas-controls">
      <button
        type="button"
        class="atlas-button atlas-primary"
        onClick={() => (isPlaying ? playback.pause() : playback.play())}
      >
        <Icon icon={isPlaying ? Pause : Play} size={13} />
        {isPlaying ? "Pause" : "Play"}
      </button>
      <input
        type="range"
        aria-label="Position"
        aria-valuetext={`${formatTime(time)} of ${formatTime(duration)}`}
        max={duration}
        step="any"
        value={time}
        onInput={({ currentTarget }) => playback.seek(currentTarget.valueAsNumber)}
      />
      <small aria-hidden="true">
        {formatTime(time)} / {formatTime(duration)}
      </small>
      <select
        class="atlas-input"
        aria-label="Speed"
        value={speed.value}
        onChange={({ currentTarget }) => {
          speed.value = Number(currentTarget.value);
        }}
      >
        {SPEEDS.map((factor) => (
          <option key={factor} value={factor}>
            {factor}×
          </option>
        ))}
      </select>
    </div>
  );
}
