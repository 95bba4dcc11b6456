import { CircleAlert, CircleCheck, LockKeyhole, PlugZap } from "lucide";
import type { ComponentChildren } from "preact";
import type { ChatInfo, Job, KeyDetails, SettingsDetails } from "../../generated/payloads";
import { Icon } from "../../shared";
import { Field, SegmentedControl, TextField } from "./controls";
import { useConnectForm } from "./useConnectForm";

const KEY_HINTS: Record<KeyDetails["source"], string> = {
  missing: "Paste your key",
  none: "If the server needs one",
  entered: "Received. Connect to use it",
  kernel: "Held by this kernel. Paste to replace",
  environment: "From the environment. Paste to replace",
  code: "Given in code. Paste to replace",
};
const PROGRESS_LABELS = { test_connection: "Testing…", connect: "Connecting…", unlock: "Unlocking…" };

interface Props {
  details: SettingsDetails;
  info: ChatInfo;
  /** Additional buttons. */
  children?: ComponentChildren;
}

export function ConnectForm({ details, info, children }: Props) {
  const form = useConnectForm(details, info);
  const { model, keyDetails, secrets } = form;
  const provider = details.providers.find(({ id }) => id === model.provider);
  const currentModel = info.settings.chosen;
  const hasCustomAddress = currentModel?.provider === model.provider && currentModel.address !== "";
  const isKeyInMemory = keyDetails?.source === "kernel" || keyDetails?.source === "entered";
  const isLocked = !!keyDetails?.isRemembered && !isKeyInMemory && !secrets.key;
  const hasNewKey = secrets.key !== "" || keyDetails?.source === "entered";
  const canRemember = hasNewKey || (isKeyInMemory && !keyDetails.isRemembered);
  const shouldRemember = canRemember && form.remember;
  const shouldUnlock =
    isLocked &&
    (keyDetails.source === "missing" || keyDetails.source === "none" || secrets.passphrase !== "");

  const handleSubmit = (event: Event) => {
    event.preventDefault();
    if (!form.isBusy) form.startJob(shouldUnlock ? "unlock" : "connect", shouldRemember);
  };
  const renderPassphraseField = (placeholder: string) => (
    <TextField
      label="Passphrase"
      isSecret
      placeholder={placeholder}
      value={secrets.passphrase}
      onInput={(value) => form.updateSecrets({ passphrase: value })}
    />
  );
  return (
    <form class="atlas-connect" aria-label="Model and key" onSubmit={handleSubmit}>
      <div class="atlas-setup-fields">
        <Field label="Provider">
          <select
            class="atlas-input"
            value={model.provider}
            onChange={({ currentTarget }) => form.selectProvider(currentTarget.value)}
          >
            {details.providers.map(({ id, title }) => (
              <option key={id} value={id}>
                {title}
              </option>
            ))}
            {currentModel && !details.providers.some(({ id }) => id === currentModel.provider) && (
              <option value={currentModel.provider}>{currentModel.provider}</option>
            )}
          </select>
        </Field>
        <TextField
          label="Model"
          placeholder="The model's ID"
          value={model.name}
          onInput={(name) => form.updateModel({ name })}
        />
      </div>
      {(!provider || provider.asksAddress || hasCustomAddress) && (
        <TextField
          label="Server address"
          placeholder={provider?.address || "http://localhost:8000/v1"}
          value={model.address}
          onInput={(address) => form.updateModel({ address })}
        />
      )}
      {isLocked && (
        <div class="atlas-locked">
          <Icon icon={LockKeyhole} />
          {renderPassphraseField("Unlock the remembered key")}
        </div>
      )}
      <TextField
        label="API key"
        isSecret
        placeholder={
          isLocked && shouldUnlock ? "Or paste another key" : KEY_HINTS[keyDetails?.source ?? "none"]
        }
        value={secrets.key}
        onInput={(key) => form.updateSecrets({ key })}
      />
      {keyDetails && (
        <small>
          Sent only to {keyDetails.address}, and never saved in the notebook.
          {keyDetails.isRemembered && " A key is remembered on this machine."}
        </small>
      )}
      {canRemember && (
        <SegmentedControl
          label="Where to keep the key"
          options={[
            [false, "This kernel only"],
            [true, "Remember on this machine"],
          ]}
          value={form.remember}
          onChange={form.setRemember}
        />
      )}
      {shouldRemember && renderPassphraseField("Encrypts the key. 8 characters or more")}
      <JobStatus job={form.job} actionError={form.actionError} />
      <div class="atlas-setup-buttons">
        <button type="submit" class="atlas-button atlas-primary" disabled={form.isBusy}>
          {shouldUnlock ? "Unlock" : "Connect"}
        </button>
        <button
          type="button"
          class="atlas-button"
          title="Sends one tiny request, which the provider may bill"
          disabled={form.isBusy || shouldUnlock || form.job?.state === "running"}
          onClick={() => form.startJob("test_connection", false)}
        >
          <Icon icon={PlugZap} size={14} />
          Test connection
        </button>
        {(isKeyInMemory || keyDetails?.isRemembered) && (
          <button
            type="button"
            class="atlas-button atlas-quiet"
            disabled={form.isBusy}
            onClick={form.forgetKey}
          >
            Forget key
          </button>
        )}
        {children}
      </div>
    </form>
  );
}

function JobStatus({ job, actionError }: { job: Job | null; actionError: string }) {
  const error = actionError || (job?.state === "failed" ? job.message : "");
  if (error) {
    return (
      <p class="atlas-outcome atlas-outcome-failed" role="alert">
        <Icon icon={CircleAlert} />
        <span>{error}</span>
      </p>
    );
  }
  return (
    <p class={`atlas-outcome ${job?.state === "done" ? "atlas-outcome-done" : ""}`} role="status">
      {job?.state === "done" && <Icon icon={CircleCheck} />}
      {job && <span>{job.state === "done" ? job.message : PROGRESS_LABELS[job.kind]}</span>}
    </p>
  );
}
