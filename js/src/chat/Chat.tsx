import { useComputed } from "@preact/signals";
import { Activity, CircleHelp, Library as LibraryIcon, Settings, Wrench, X } from "lucide";
import { useMemo, useState } from "preact/hooks";
import { IconButton } from "../components/IconButton";
import { LazyPanel } from "../components/LazyPanel";
import { Drawer } from "../panels/Drawer";
import { getItinerary } from "../panels/itinerary";
import { Library } from "../panels/Library";
import { MapPane } from "../panels/MapPane";
import { Meter } from "../panels/meter/Meter";
import { Split } from "../panels/Split";
import { Announcer } from "./Announcer";
import { Banner } from "./Banner";
import { useChatContext } from "./ChatContext";
import { Composer } from "./Composer";
import { Frame } from "./Frame";
import { Header } from "./Header";
import { Outbox } from "./Outbox";
import { QueuedMessages } from "./QueuedMessages";
import { Transcript } from "./Transcript";
import { useFileDrops } from "./useFileDrops";
import { SetupPrompt, Welcome } from "./Welcome";

const DRAWER_ICONS = { Tools: Wrench, Library: LibraryIcon, Settings, Help: CircleHelp };
type DrawerName = keyof typeof DRAWER_ICONS;
const LAZY_PANELS = {
  Tools: { chunk: "tools", name: "ToolsPanel" },
  Settings: { chunk: "settings", name: "Settings" },
  Help: { chunk: "settings", name: "Help" },
};

const STALE_RECORD_MESSAGE =
  "The page was reloaded, so the record in this cell no longer updates. To save later turns with the " +
  "notebook, show the chat in a new cell, or run chat.record().";

/** `pageId` identifies this page load to Python. */
export function Chat({ pageId }: { pageId: string }) {
  const context = useChatContext();
  const { store } = context;
  const outbox = useMemo(() => new Outbox(context), [context]);
  const hasMap = useComputed(() => getItinerary(store.state.value).stops.length > 0).value;
  const [drawer, setDrawer] = useState<DrawerName | null>(null);
  const [inspectorOverride, setInspectorOverride] = useState<boolean | null>(null);
  const fileDrops = useFileDrops((files) => {
    setDrawer(null);
    outbox.attachments.addFiles(files);
  });
  const info = context.info.value;
  if (!info) return <p class="atlas">Waiting for the kernel…</p>;
  const isInspecting = inspectorOverride ?? info.opensInspector;
  const openSettings = () => setDrawer("Settings");
  return (
    <Frame
      kind="atlas-chat"
      label={`Chat with ${info.agent}`}
      style={{ "--atlas-height": `${info.height}px` }}
      handlers={fileDrops.handlers}
    >
      <Announcer />
      <Header info={info}>
        <Meter />
        <IconButton
          icon={Activity}
          label="Inspector"
          expanded={isInspecting}
          onClick={() => setInspectorOverride(!isInspecting)}
        />
        {(info.isServed ? [] : (Object.keys(DRAWER_ICONS) as DrawerName[])).map((name) => (
          <IconButton
            key={name}
            icon={drawer === name ? X : DRAWER_ICONS[name]}
            label={name}
            expanded={drawer === name}
            onClick={() => setDrawer(drawer === name ? null : name)}
          />
        ))}
      </Header>
      <div class="atlas-body">
        <div inert={drawer !== null}>
          <Split side={hasMap && <MapPane />}>
            <Banner text={info.notice} />
            <Banner text={info.recordPage && info.recordPage !== pageId ? STALE_RECORD_MESSAGE : ""} />
            <Banner text={info.settings.problem} />
            <Transcript
              key={store.historyVersion.value}
              scrollToEndTrigger={outbox.sendCount}
              emptyState={<Welcome info={info} outbox={outbox} onSettings={openSettings} />}
            >
              <QueuedMessages queued={info.queued} outbox={outbox} />
            </Transcript>
            <SetupPrompt info={info} onSettings={openSettings} />
            <Composer outbox={outbox} />
          </Split>
        </div>
        {fileDrops.isDragOver && <div class="atlas-drop-hint">Drop images to attach them</div>}
        {drawer === "Library" && <Library onDone={() => setDrawer(null)} />}
        {drawer && drawer !== "Library" && (
          <Drawer label={drawer} key={drawer}>
            <LazyPanel {...LAZY_PANELS[drawer]} />
          </Drawer>
        )}
      </div>
      {isInspecting && <LazyPanel chunk="inspector" name="Inspector" />}
    </Frame>
  );
}
