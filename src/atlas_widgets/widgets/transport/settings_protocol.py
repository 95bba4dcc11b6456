"""Messages of the onboarding, Settings and Help panels. Only `Secrets` contains a key or passphrase."""

from typing import Any, Literal, TypedDict

from ...models.base import KeySource, Thinking

Theme = Literal["light", "dark", "host"]
SettingName = Literal["thinking", "budget", "theme", "tool_synthesis"]
JobKind = Literal["test_connection", "connect", "unlock"]


class BudgetLimits(TypedDict):
    tokens: int | None
    rounds: int | None
    usd: float | None


class ServerName(TypedDict):
    provider: str
    address: str
    """Empty for the provider's default address."""


class ChosenModel(ServerName):
    name: str


class Job(TypedDict):
    """The latest background job."""

    number: int
    kind: JobKind
    state: Literal["running", "done", "failed"]
    message: str


class SettingsInfo(TypedDict):
    """The current settings."""

    theme: Theme
    thinking: Thinking | None
    budget: BudgetLimits | None
    toolSynthesis: bool
    chosen: ChosenModel | None
    """The current model, or the saved model while the demo model is its fallback."""
    need: Literal["model", "key", "working_key", "saved_key"] | None
    problem: str
    job: Job | None
    keyChanges: int
    """Incremented on each key change, to invalidate cached `KeyDetails`."""


class ProviderRow(TypedDict):
    id: str
    title: str
    model: str
    address: str
    asksAddress: bool


class ToolRow(TypedDict):
    name: str
    asks: Literal["always", "sometimes", "never"]


class SettingsDetails(TypedDict):
    providers: list[ProviderRow]
    presets: dict[str, BudgetLimits]
    isRemote: bool
    isUnpriced: bool
    """The current model has no price, so a USD limit would stop every turn."""
    hasDemo: bool
    remembered: list[ServerName]
    outranked: list[str]
    """The settings that are overridden in code or by ATLAS_MODEL."""
    server: str | None
    keySource: KeySource
    isKeyRemembered: bool
    tools: list[ToolRow]
    records: bool
    libraryName: str | None
    home: str


class KeyDetails(TypedDict):
    address: str
    source: KeySource | Literal["entered"]
    isRemembered: bool


class SettingsCommand(TypedDict):
    """The response to `describe_settings` is `SettingsDetails`."""

    type: Literal["describe_settings", "use_demo"]


class ChangeSetting(TypedDict):
    type: Literal["change_setting"]
    name: SettingName
    value: Any


class UseKey(TypedDict):
    """The response to `describe_key` is `KeyDetails`."""

    type: Literal["describe_key", "forget_key"]
    server: ServerName


class Secrets(TypedDict):
    key: str
    passphrase: str


class Connect(TypedDict):
    type: JobKind
    model: ChosenModel
    remember: bool
    atlasSecrets: Secrets


SettingsAction = SettingsCommand | ChangeSetting | UseKey | Connect
