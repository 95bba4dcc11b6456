export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/webp", "image/gif"];
const MAX_SIDE_PX = 1568;
const MAX_LOSSLESS_BYTES = 4e6;
const MAX_SOURCE_BYTES = 50e6;

/** Applies the EXIF orientation and downscales `file`. Re-encoding also strips metadata such as GPS tags. */
export async function prepareImage(file: File): Promise<Blob> {
  if (file.type && !IMAGE_TYPES.includes(file.type)) {
    throw new Error(`its type is ${file.type}. Use PNG, JPEG, WebP or GIF`);
  }
  if (file.size > MAX_SOURCE_BYTES) throw new Error(`it is over ${MAX_SOURCE_BYTES / 1e6} MB`);
  const source = await createImageBitmap(file, { imageOrientation: "from-image" }).catch(() => {
    throw new Error("it is damaged, or is not an image");
  });
  const scale = Math.min(1, MAX_SIDE_PX / Math.max(source.width, source.height));
  const scaleSide = (side: number) => Math.max(1, Math.round(side * scale));
  const canvas = new OffscreenCanvas(scaleSide(source.width), scaleSide(source.height));
  const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.imageSmoothingQuality = "high";
  context.drawImage(source, 0, 0, canvas.width, canvas.height);
  source.close();
  if (file.type !== "image/jpeg") {
    const lossless = await canvas.convertToBlob();
    if (lossless.size <= MAX_LOSSLESS_BYTES) return lossless;
  }
  // JPEG would encode transparent pixels as black.
  context.globalCompositeOperation = "destination-over";
  context.fillStyle = "#fff";
  context.fillRect(0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 });
}
