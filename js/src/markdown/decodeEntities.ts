const decoder = document.createElement("textarea");

export function decodeEntities(text: string): string {
  return text.replace(/&#?\w{1,32};/g, (entity) => {
    // The pattern cannot match "<", so no markup is parsed.
    decoder.innerHTML = entity;
    // HTML also decodes a known prefix of an unknown entity name, as in "&notes;".
    return decoder.value.length <= 2 ? decoder.value : entity;
  });
}
