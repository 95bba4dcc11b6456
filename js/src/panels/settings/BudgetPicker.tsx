import { useState } from "preact/hooks";
import type { BudgetLimits } from "../../generated/payloads";
import { ErrorMessage, format } from "../../shared";
import { SegmentedControl, TextField } from "./controls";

const LIMIT_LABELS = { tokens: "Tokens", rounds: "Rounds", usd: "US dollars" };
const LIMIT_KINDS = Object.keys(LIMIT_LABELS) as (keyof BudgetLimits)[];

const capitalize = (name: string) => name.charAt(0).toUpperCase() + name.slice(1);

export function describeBudget(budget: BudgetLimits | null): string {
  const { tokens = null, rounds = null, usd = null } = budget ?? {};
  const limits = [
    tokens !== null && `${tokens.toLocaleString("en")} tokens`,
    rounds !== null && format.formatCount(rounds, "round"),
    usd !== null && `$${usd.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 8 })}`,
  ].filter(Boolean);
  return limits.length ? `Each turn stops at ${limits.join(" or ")}.` : "A turn's spending has no cap.";
}

/** Returns non-numeric `text` unchanged, so that Python reports the validation error. */
function parseLimit(text: string): number | string | null {
  return text.trim() === "" ? null : Number.isFinite(Number(text)) ? Number(text) : text;
}

interface Props {
  budget: BudgetLimits | null;
  presets: Record<string, BudgetLimits>;
  /** The model in use, if it has no price. */
  unpricedModel: string | null;
  onChange(value: unknown): Promise<boolean>;
}

export function BudgetPicker({ budget, presets, unpricedModel, onChange }: Props) {
  const [draft, setDraft] = useState<Record<string, string> | null>(null);
  const preset = Object.keys(presets).find((name) =>
    LIMIT_KINDS.every((kind) => presets[name]?.[kind] === budget?.[kind]),
  );
  const selected = draft || (budget && !preset) ? "custom" : (preset ?? "none");
  const texts = draft ?? Object.fromEntries(LIMIT_KINDS.map((kind) => [kind, String(budget?.[kind] ?? "")]));

  const selectPreset = (name: string) => {
    setDraft(name === "custom" ? texts : null);
    if (name !== "custom") onChange(name === "none" ? null : name);
  };
  const applyCustomBudget = async (event: Event) => {
    event.preventDefault();
    if (await onChange(Object.fromEntries(LIMIT_KINDS.map((kind) => [kind, parseLimit(texts[kind] ?? "")]))))
      setDraft(null);
  };
  const removeCostLimit = () => {
    setDraft(null);
    onChange({ ...budget, usd: null });
  };
  return (
    <>
      <SegmentedControl
        label="Budget"
        options={["none", ...Object.keys(presets), "custom"].map((name) => [name, capitalize(name)])}
        value={selected}
        onChange={selectPreset}
      />
      {selected === "custom" && (
        <form class="atlas-caps" aria-label="Custom budget" onSubmit={applyCustomBudget}>
          {LIMIT_KINDS.map((kind) => (
            <TextField
              key={kind}
              label={LIMIT_LABELS[kind]}
              isNumber
              placeholder="No cap"
              value={texts[kind] ?? ""}
              onInput={(text) => setDraft({ ...texts, [kind]: text })}
            />
          ))}
          <button type="submit" class="atlas-button" disabled={!draft}>
            Apply
          </button>
        </form>
      )}
      {unpricedModel && budget && budget.usd !== null && (
        <>
          <ErrorMessage
            text={`${unpricedModel} has no known price, so a cap in dollars stops every turn. Give it one with set_price(), or drop that cap.`}
          />
          <div class="atlas-setup-buttons">
            <button type="button" class="atlas-button" onClick={removeCostLimit}>
              Drop the cap in dollars
            </button>
          </div>
        </>
      )}
    </>
  );
}
