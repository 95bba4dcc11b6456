import { useState } from "preact/hooks";

const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");

function consumeEvent(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}

/** Returns event handlers that pass dropped or pasted files to `onFiles`. */
export function useFileDrops(onFiles: (files: File[]) => void) {
  const [isDragOver, setDragOver] = useState(false);
  const handleDragOver = (event: DragEvent) => {
    if (!hasFiles(event)) return;
    consumeEvent(event);
    setDragOver(true);
  };
  const handlers = {
    onDragEnter: handleDragOver,
    onDragOver: handleDragOver,
    onDragLeave({ currentTarget, relatedTarget }: DragEvent) {
      if (!(currentTarget as Node).contains(relatedTarget as Node | null)) setDragOver(false);
    },
    onDrop(event: DragEvent) {
      setDragOver(false);
      if (!hasFiles(event)) return;
      consumeEvent(event);
      onFiles(Array.from(event.dataTransfer?.files ?? []));
    },
    onPaste(event: ClipboardEvent) {
      event.stopPropagation();
      const data = event.clipboardData;
      // Office applications put an image of the copied text on the clipboard along with the text.
      const isText = data?.types.includes("text/html") && data.types.includes("text/plain");
      if (isText || !data?.files.length) return;
      event.preventDefault();
      onFiles(Array.from(data.files));
    },
  };
  return { isDragOver, handlers };
}
