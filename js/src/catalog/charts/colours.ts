export interface Colours {
  series: string[];
  text: string;
  muted: string;
  grid: string;
  background: string;
  font: string;
}

const SERIES_TOKENS = [1, 2, 3, 4, 5, 6, 7, 8].map((index) => `ui-series-${index}`);

/** A canvas cannot use `var()`, so the theme tokens are resolved on a temporary sibling element. */
export function readThemeColours(canvas: HTMLElement): Colours {
  const probe = document.createElement("span");
  canvas.after(probe);
  const style = getComputedStyle(probe);
  const resolveToken = (name: string) => {
    probe.style.color = `var(--atlas-${name})`;
    return style.color;
  };
  const colours = {
    series: SERIES_TOKENS.map(resolveToken),
    text: resolveToken("text"),
    muted: resolveToken("muted"),
    grid: resolveToken("ui-grid"),
    background: resolveToken("bg"),
    font: style.fontFamily,
  };
  probe.remove();
  return colours;
}
