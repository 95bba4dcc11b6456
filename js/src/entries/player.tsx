// The main script of a saved recording.
import { render } from "preact";
import { Frame } from "../chat/Frame";
import { Player, type PlayerProps } from "../player/Player";
import { addStyles } from "../styles/addStyles";
import css from "../styles/index.css";
import { parseJson } from "../transport/json";
import { registerChunkSource } from "../transport/lazy";

export async function startPlayer(
  container: HTMLElement,
  readAsset: (name: string) => Promise<string>,
): Promise<void> {
  const props: Omit<PlayerProps, "events"> = JSON.parse(await readAsset("props"));
  const lines = (await readAsset("log")).split("\n").filter(Boolean);
  // A recording embeds only the highlighter chunk that has every language.
  registerChunkSource((name) => readAsset(name === "highlight-python" ? "highlight" : name));
  addStyles(container, css);
  render(
    <Frame kind="atlas-replay" label={`Replay: ${props.title}`}>
      <Player {...props} events={lines.map((line) => parseJson(line))} />
    </Frame>,
    container,
  );
}
