import { useState } from "preact/hooks";
import type { ChatInfo, ChosenModel, Job, KeyDetails, SettingsDetails } from "../../generated/payloads";
import { useAction, useQuery } from "../../shared";
import { useSettingsVersion } from "./Page";

const EMPTY_SECRETS = { key: "", passphrase: "" };

/** The state of the connection form. Each secret is cleared when it is sent. */
export function useConnectForm(details: SettingsDetails, info: ChatInfo) {
  const { send, isBlocked, errorMessage: actionError } = useAction();
  const { chosen: currentModel, job: latestJob } = info.settings;
  const [editedModel, setEditedModel] = useState<ChosenModel | null>(null);
  const [secrets, setSecrets] = useState(EMPTY_SECRETS);
  const [remember, setRemember] = useState(false);
  const [previousJobNumber, setPreviousJobNumber] = useState<number | null>(null);
  const [requestCount, setRequestCount] = useState(0);

  const getInitialModel = (provider: string): ChosenModel =>
    provider === currentModel?.provider
      ? currentModel
      : { provider, name: details.providers.find(({ id }) => id === provider)?.model ?? "", address: "" };
  const model = editedModel ?? currentModel ?? getInitialModel(details.providers[0]?.id ?? "");
  const server = { provider: model.provider, address: model.address };
  const job =
    latestJob && previousJobNumber !== null && latestJob.number > previousJobNumber ? latestJob : null;
  const version =
    useSettingsVersion(info) +
    requestCount +
    (latestJob ? 2 * latestJob.number + Number(latestJob.state !== "running") : 0);
  const [keyDetails] = useQuery<KeyDetails | null>({ type: "describe_key", server }, version);

  const replaceModel = (next: ChosenModel) => {
    setPreviousJobNumber(null);
    setEditedModel(next);
  };
  return {
    model,
    keyDetails,
    secrets,
    remember,
    job,
    actionError,
    isBusy: isBlocked || (job?.state === "running" && job.kind !== "test_connection"),
    setRemember,
    updateModel: (change: Partial<ChosenModel>) => replaceModel({ ...model, ...change }),
    updateSecrets(change: Partial<typeof secrets>) {
      if (job?.state !== "running") setPreviousJobNumber(null);
      setSecrets({ ...secrets, ...change });
    },
    selectProvider(provider: string) {
      setSecrets(EMPTY_SECRETS); // a key entered for one provider must not be sent to another
      replaceModel(getInitialModel(provider));
    },
    async startJob(type: Job["kind"], shouldRemember: boolean) {
      const isTest = type === "test_connection";
      const atlasSecrets = { key: secrets.key, passphrase: isTest ? "" : secrets.passphrase };
      setSecrets({ key: "", passphrase: isTest ? secrets.passphrase : "" });
      setPreviousJobNumber(latestJob?.number ?? 0);
      await send({ type, model, remember: shouldRemember, atlasSecrets });
      setRequestCount((count) => count + 1);
    },
    forgetKey() {
      setPreviousJobNumber(null);
      send({ type: "forget_key", server });
    },
  };
}
