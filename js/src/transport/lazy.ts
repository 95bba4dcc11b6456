// Loads the scripts in chunks/ on first use, from the sources that the entry point registers.
import * as signals from "@preact/signals";
import * as preact from "preact";
import * as hooks from "preact/hooks";
import * as jsx from "preact/jsx-runtime";
import * as shared from "../shared";
import { importSource } from "./importSource";

export type ChunkSource = (name: string) => Promise<BlobPart>;
type Chunk = { default(require: (name: string) => unknown): unknown };

const sources = new Set<ChunkSource>();
const chunkCache = new Map<string, Promise<unknown>>();

/** Returns a function that unregisters `source`. */
export function registerChunkSource(source: ChunkSource): () => void {
  sources.add(source);
  return () => sources.delete(source);
}

/** `loadChunk<typeof import("../entries/chunks/math")>("math")` */
export function loadChunk<Exports>(name: string): Promise<Exports> {
  let chunk = chunkCache.get(name);
  if (!chunk) {
    chunk = fetchChunk(name);
    chunkCache.set(name, chunk);
    chunk.catch(() => chunkCache.delete(name));
  }
  return chunk as Promise<Exports>;
}

async function fetchChunk(name: string): Promise<unknown> {
  const sharedModules: Record<string, unknown> = {
    preact,
    "preact/hooks": hooks,
    "preact/jsx-runtime": jsx,
    "@preact/signals": signals,
    shared,
  };
  let lastError: unknown = new Error(`Nothing on this page can supply the "${name}" script.`);
  // Newest first: an older source may belong to a kernel that has shut down.
  for (const source of [...sources].reverse()) {
    try {
      return (await importSource<Chunk>(await source(name))).default((id) => sharedModules[id]);
    } catch (error) {
      lastError = error;
    }
  }
  throw lastError;
}
