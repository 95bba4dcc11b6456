"""The data that the Settings and Help panels request when they open."""

from ...events.records import Usage
from ...models.base import Model
from ...models.hosted import HostedModel
from ...models.registry import PROVIDERS
from ...runtime.budget import PRESETS, Budget
from ...runtime.conversation import Conversation
from ...storage.sqlite import get_atlas_home
from ...storage.vault import Vault
from ...tools.tool import AnyTool
from ..transport.settings_protocol import BudgetLimits, ProviderRow, ServerName, SettingsDetails, ToolRow

_CUSTOM_PROVIDER_ROW = ProviderRow(
    id="custom", title="OpenAI-compatible", model="", address="", asksAddress=True
)


def to_budget_limits(budget: Budget) -> BudgetLimits:
    return BudgetLimits(tokens=budget.tokens, rounds=budget.rounds, usd=budget.usd)


def collect_settings_details(
    conversation: Conversation, overridden_names: list[str], *, is_recording: bool
) -> SettingsDetails:
    model = conversation.model if isinstance(conversation.model, HostedModel) else None
    vault, agents = Vault(), conversation.agent.team().values()
    tools = [
        _to_tool_row(tool)
        for agent in agents
        for tool in conversation.session.get_agent_tools(agent).values()
    ]
    return SettingsDetails(
        providers=[*map(_to_provider_row, PROVIDERS), _CUSTOM_PROVIDER_ROW],
        presets={name: to_budget_limits(budget) for name, budget in PRESETS.items()},
        isRemote=conversation.agent.remote_host is not None,
        isUnpriced=not conversation.agent.remote_host and _is_unpriced(conversation.model),
        hasDemo=conversation.agent.demo_model is not None,
        remembered=[ServerName(provider=provider, address=address) for provider, address in vault.servers()],
        outranked=overridden_names,
        server=model.server.address if model else None,
        keySource=model.key_source if model else "none",
        isKeyRemembered=model is not None and vault.holds(model.server),
        tools=list({(row["name"], row["asks"]): row for row in tools}.values()),
        records=is_recording,
        libraryName=conversation.name,
        home=str(get_atlas_home()),
    )


def _is_unpriced(model: Model | None) -> bool:
    return model is not None and model.is_metered and model.price(Usage(output_tokens=1)) is None


def _to_provider_row(name: str) -> ProviderRow:
    provider = PROVIDERS[name]
    return ProviderRow(
        id=name,
        title=provider.title,
        model=provider.get_default_model() or "",
        address=provider.get_normalized_url(),
        asksAddress=not provider.key_variables,
    )


def _to_tool_row(tool: AnyTool) -> ToolRow:
    if tool.approval is None:
        return ToolRow(name=tool.name, asks="never")
    return ToolRow(name=tool.name, asks="sometimes" if tool.approval.when else "always")
