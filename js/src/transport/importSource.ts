/** Imports an ES module from its `source` text. */
export async function importSource<Module>(source: BlobPart): Promise<Module> {
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  try {
    return await import(url);
  } finally {
    URL.revokeObjectURL(url);
  }
}
