// The `_esm` of every Atlas widget. It is sent once per instance, so it only loads the main script.
import type { AnyWidget } from "@anywidget/types";
import { suppressShortcuts } from "../host/shortcuts";
import { gunzip } from "../transport/gunzip";
import { importSource } from "../transport/importSource";
import { RpcChannel } from "../transport/RpcChannel";

type MainModule = typeof import("./widget");

const CACHE_KEY = Symbol.for("atlas-widgets.scripts");
const globalScope = globalThis as { [CACHE_KEY]?: Map<string, Promise<MainModule>> };
globalScope[CACHE_KEY] ??= new Map();
const scripts = globalScope[CACHE_KEY];

function loadMainScript(channel: RpcChannel): Promise<MainModule> {
  const id: string = channel.model.get("_script_id");
  const embeddedScript: DataView<ArrayBuffer> = channel.model.get("_script");
  const cached = scripts.get(id);
  const importScript = async () =>
    importSource<MainModule>(
      await (embeddedScript.byteLength ? gunzip(embeddedScript).blob() : channel.fetchScript("widget")),
    );
  const script = cached ? cached.catch(importScript) : importScript();
  scripts.set(id, script);
  return script;
}

const widget: AnyWidget = () => {
  let rendererPromise: Promise<ReturnType<MainModule["connectWidget"]>>;
  return {
    // Not awaited: the host buffers this widget's messages, including the script, until this returns.
    initialize({ model, signal }) {
      const channel = new RpcChannel(model, signal);
      rendererPromise = loadMainScript(channel).then((main) => main.connectWidget(channel, signal));
      rendererPromise.catch(() => {}); // `render` reports the error in each view
    },
    async render({ el, signal }) {
      suppressShortcuts(el, signal);
      el.textContent = "Loading the chat…";
      try {
        const renderView = await rendererPromise;
        el.textContent = "";
        if (!signal.aborted) renderView(el, signal);
      } catch (error) {
        el.textContent = `The chat could not load: ${(error as Error).message} Run its cell again.`;
      }
    },
  };
};

export default widget;
