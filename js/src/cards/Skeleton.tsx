const WIDTHS = ["62%", "88%", "40%"];

export function Skeleton({ lines }: { lines: number }) {
  return (
    <div class="atlas-skeleton" aria-hidden="true">
      {WIDTHS.slice(0, lines).map((width) => (
        <span key={width} style={{ width }} />
      ))}
    </div>
  );
}
