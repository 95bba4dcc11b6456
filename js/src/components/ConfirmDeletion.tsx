/** Replaces a row's buttons. The second click of a double click does not confirm. */
export function ConfirmDeletion({ onDelete, onCancel }: { onDelete(): void; onCancel(): void }) {
  return (
    <>
      <button
        type="button"
        class="atlas-button atlas-risky"
        onClick={({ detail }) => detail < 2 && onDelete()}
      >
        Delete for good
      </button>
      <button type="button" class="atlas-button" onClick={onCancel}>
        Keep
      </button>
    </>
  );
}
