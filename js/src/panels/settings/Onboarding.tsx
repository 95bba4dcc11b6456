import { KeyRound } from "lucide";
import { Icon } from "../../shared";
import { ConnectForm } from "./ConnectForm";
import { Page } from "./Page";

/** Displayed in an empty chat that has no model or no API key. */
export function Onboarding() {
  return (
    <Page kind="atlas-onboarding">
      {(details, info) => (
        <>
          <header>
            <span class="atlas-avatar">
              <Icon icon={KeyRound} size={18} />
            </span>
            <div>
              <h3>Connect a model</h3>
              <small>{info.agent} needs one to reply. You can change it later in Settings.</small>
            </div>
          </header>
          <ConnectForm details={details} info={info} />
        </>
      )}
    </Page>
  );
}
