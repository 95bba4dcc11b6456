// Renders cards as the chat does. Tests drive it through `window.harness`.
import { signal } from "@preact/signals";
import { options, render } from "preact";
import type { SurfaceAction, SurfaceProps } from "../src/entries/chunks/catalog";
import { addStyles } from "../src/shared";
import theme from "../src/styles/theme.css";
import { loadChunk, registerChunkSource } from "../src/transport/lazy";

registerChunkSource(async (name) => (await fetch(`${name}.js`)).blob());
const { Surface } = await loadChunk<typeof import("../src/entries/chunks/catalog")>("catalog");

const page = document.body.appendChild(Object.assign(document.createElement("main"), { className: "atlas" }));
page.style.cssText = "display: flex; flex-wrap: wrap; align-items: start; gap: 12px; padding: 12px";
document.body.style.margin = "0";
addStyles(page, theme);

const cards = new Map<string, { container: HTMLElement; props: SurfaceProps }>();

const harness = {
  state: signal<unknown>({}),
  actions: [] as SurfaceAction[],
  /** The total number of component renders. */
  draws: 0,

  /** Creates the card `name` or updates its properties. `operations` are appended to the existing ones. */
  show(name: string, { operations = [], ...changes }: Partial<SurfaceProps>, width = 560) {
    const { container, props } = cards.get(name) ?? createCard(name, width);
    const next = { ...props, ...changes, operations: [...props.operations, ...operations] };
    cards.set(name, { container, props: next });
    render(<Surface {...next} />, container);
  },
};

function createCard(id: string, width: number) {
  const container = page.appendChild(Object.assign(document.createElement("section"), { id }));
  container.style.cssText = `width: ${width}px; padding: 12px; border: 1px solid var(--atlas-border); border-radius: 10px`;
  const onAction = (action: SurfaceAction) => harness.actions.push(action);
  const props: SurfaceProps = {
    operations: [],
    modules: {},
    state: harness.state,
    answered: null,
    readonly: false,
    onAction,
  };
  return { container, props };
}

const previousDiffedHook = options.diffed;
options.diffed = (node) => {
  if (typeof node.type === "function") harness.draws++;
  previousDiffedHook?.(node);
};

Object.assign(window, { harness });
