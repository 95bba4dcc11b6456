import { type IconNode, Minus, TrendingDown, TrendingUp } from "lucide";
import { Icon, isNumber } from "../../shared";
import { formatNumber } from "../formats";
import type { ViewProps } from "../types";
import { getOwnProperty, toNumber, toText } from "../values";

const TREND_ICONS = { up: TrendingUp, down: TrendingDown, flat: Minus };

export function ProgressBar({ props }: ViewProps<"ProgressBar">) {
  const fraction = toNumber(props.value) / toNumber(props.max ?? 100) || 0;
  const percent = Math.round(100 * Math.min(1, Math.max(0, fraction)));
  const label = toText(props.label);
  return (
    <>
      <div class="atlas-ui-label" aria-hidden="true">
        <span>{label}</span>
        <span class="atlas-ui-note">{percent}%</span>
      </div>
      <div class="atlas-ui-track" role="progressbar" aria-label={label || "Progress"} aria-valuenow={percent}>
        <div style={{ width: `${percent}%` }} />
      </div>
    </>
  );
}

export function StatCard({ props }: ViewProps<"StatCard">) {
  const [delta, caption, trend] = [toText(props.delta), toText(props.caption), toText(props.trend)];
  const trendIcon = getOwnProperty<IconNode>(TREND_ICONS, trend);
  return (
    <>
      <div class="atlas-ui-note">{toText(props.label)}</div>
      <div class="atlas-ui-figure">
        {isNumber(props.value) ? formatNumber(props.value) : toText(props.value)}
      </div>
      {(delta || trendIcon || caption) && (
        <div class="atlas-ui-change atlas-ui-note">
          {(delta || trendIcon) && (
            <span class="atlas-ui-delta" data-trend={trend}>
              {trendIcon && <Icon icon={trendIcon} size={14} />}
              {trendIcon && <span class="atlas-unseen">{trend}</span>}
              {delta}
            </span>
          )}
          {caption}
        </div>
      )}
    </>
  );
}
