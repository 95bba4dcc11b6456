export function ErrorMessage({ text }: { text: string }) {
  if (!text) return null;
  return (
    <p class="atlas-refusal" role="alert">
      {text}
    </p>
  );
}
