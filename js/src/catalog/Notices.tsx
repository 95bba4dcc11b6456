import { CircleAlert } from "lucide";
import { Icon } from "../shared";

export function ErrorNotice({ children }: { children: string }) {
  return (
    <div class="atlas-ui-problem" role="alert">
      <Icon icon={CircleAlert} />
      <span>{children}</span>
    </div>
  );
}

export function Skeleton() {
  return <div class="atlas-ui-skeleton" role="img" aria-label="Loading" aria-busy="true" />;
}
