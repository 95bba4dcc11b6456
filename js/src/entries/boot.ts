// The only inline script of a saved page. All other assets, including the player, are compressed.
import { gunzip } from "../transport/gunzip";
import { importSource } from "../transport/importSource";

/** Decompresses the text asset that Python embedded as `name`. */
async function readAsset(name: string): Promise<string> {
  const encoded = document.getElementById(`atlas-packed-${name}`)?.textContent;
  if (!encoded) throw new Error(`This recording does not hold "${name}".`);
  const bytes = Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0));
  return gunzip(bytes).text();
}

const container = document.getElementById("atlas-stage") as HTMLElement;
try {
  const { startPlayer } = await importSource<typeof import("./player")>(await readAsset("player"));
  await startPlayer(container, readAsset);
  document.querySelector("#atlas-stage + details")?.removeAttribute("open");
} catch (error) {
  container.textContent = `The player could not start. ${error}`;
}
