export function gunzip(compressed: BlobPart): Response {
  return new Response(new Blob([compressed]).stream().pipeThrough(new DecompressionStream("gzip")));
}
