import type { ComponentChildren } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { ChatInfo, SettingsDetails } from "../../generated/payloads";
import { ErrorMessage, Skeleton, useChatContext, useQuery, useStyles } from "../../shared";
import css from "./settings.css";

interface Props {
  kind: string;
  children(details: SettingsDetails, info: ChatInfo): ComponentChildren;
}

/** The root of each settings panel. Requests the details from Python whenever the version changes. */
export function Page({ kind, children }: Props) {
  const info = useChatContext().info.value as ChatInfo;
  const [details, loadError] = useQuery<SettingsDetails>(
    { type: "describe_settings" },
    useSettingsVersion(info),
  );
  return (
    <div class={`atlas-setup ${kind}`} ref={useStyles(css)}>
      {details ? (
        children(details, info)
      ) : loadError ? (
        <ErrorMessage text={loadError} />
      ) : (
        <Skeleton lines={4} />
      )}
    </div>
  );
}

/** Increments when the agent, the model, a key or the tool synthesis setting changes. */
export function useSettingsVersion({ agent, model, settings }: ChatInfo): number {
  const changeCount = useRef(0);
  const dependencies = [agent, model, settings.chosen?.address, settings.keyChanges, settings.toolSynthesis];
  return useMemo(() => ++changeCount.current, dependencies);
}
