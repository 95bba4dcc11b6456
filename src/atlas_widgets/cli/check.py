"""Check your key and model with one real turn that calls a tool."""

import argparse
import getpass
import secrets
import sys
import time

from ..errors import AuthError, ProviderError, ValidationError
from ..models import OpenAIModel
from ..models.hosted import HostedModel
from ..models.registry import get_environment_variable, register_environment_keys
from ..models.resolve import resolve_model
from ..redaction import redact
from ..runtime.agent import Agent
from ..runtime.budget import Budget
from ..runtime.turn import Turn
from ..storage.vault import Vault
from ..widgets.panels.connection_check import run_test_turn
from ..widgets.panels.preferences import Preferences

_PROMPT = "What is the code of locker 17? Look it up with your tool, then tell me the code."
_MAX_ROUND_COUNT = 3
_TIMEOUT_SECONDS = 120
_KEY_SOURCES = frozendict({"environment": "from the environment", "kernel": "remembered"})
_MODEL_HINT = "Choose a larger model, or one that is trained for tool calls."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", nargs="?", help='such as "gemini" or "openai:ID"; by default, the one that a chat would use'
    )
    parser.add_argument("--base-url", help="of your own OpenAI-compatible server; the model is then its ID")


def run(options: argparse.Namespace) -> None:
    model = _select_model(options.model, options.base_url)
    _unlock_remembered_key(model)
    _print_field("Model", f"{model.label} at {model.server.address}")
    _print_field("Key", _KEY_SOURCES.get(model.key_source, "none"))
    code = secrets.token_hex(4)

    def locker_code(number: int) -> str:
        """Look up the code that opens a locker."""
        return code if number == 17 else "There is no such locker."

    agent, start_time = Agent("check", tools=[locker_code]), time.monotonic()
    turn = run_test_turn(
        agent, model, _PROMPT, budget=Budget(rounds=_MAX_ROUND_COUNT), timeout_seconds=_TIMEOUT_SECONDS
    )
    if isinstance(turn.error, AuthError) and options.base_url:
        raise AuthError(f"{turn.error} Here, set OPENAI_BASE_URL to the address, and OPENAI_API_KEY.")
    if turn.error:
        raise turn.error
    usage = turn.usage
    _print_field(
        "Tokens", f"{usage.input_tokens:,} in, {usage.output_tokens:,} out" if usage else "not reported"
    )
    _print_field("Cost", "unknown" if turn.cost is None else f"${turn.cost:.6f}")
    _print_field("Time", f"{time.monotonic() - start_time:.1f} s")
    if failure := _diagnose_failure(turn, code):
        reply_text = " ".join(redact(turn.text).split())
        raise ProviderError(
            f"Failed: {model.label} {failure}" + (f"\nIt said: {reply_text!r:.300}" if reply_text else "")
        )
    print("Passed: the model called the tool and used its result.")


def _select_model(spec: str | None, base_url: str | None) -> HostedModel:
    register_environment_keys()
    if base_url:
        if not spec:
            raise ValidationError("With --base-url, give the ID that the server has for the model.")
        return OpenAIModel(spec, base_url=base_url)
    saved_model = (
        None if spec or get_environment_variable("ATLAS_MODEL") else Preferences().values.get("model")
    )
    model = resolve_model(saved_model.build_model() if saved_model else spec, demo=None)
    if not isinstance(model, HostedModel):
        raise AuthError(
            "There is no model to check. Set GEMINI_API_KEY or NEBIUS_API_KEY, "
            "or name a model: atlas-widgets check openai:ID"
        )
    return model


def _unlock_remembered_key(model: HostedModel) -> None:
    server = model.server
    if model.key_source in ("missing", "none") and sys.stdin.isatty() and Vault().holds(server):
        passphrase = getpass.getpass("Passphrase of the remembered key: ")
        Vault().unlock(server.provider, passphrase, base_url=server.address)


def _diagnose_failure(turn: Turn, code: str) -> str | None:
    if turn.finish_reason == "MAX_TOKENS":
        return "was cut off before it finished. Raise the server's limit on output or context."
    if not turn.tool_calls:
        return f"answered without calling the tool. {_MODEL_HINT} Your own server must have tool calls on."
    if all(call.result != code for call in turn.tool_calls):
        last_call = turn.tool_calls[-1]
        return (
            f"did not get the call right: it sent {last_call.name!r:.60} "
            f"{last_call.args_text!r:.120}. {_MODEL_HINT}"
        )
    if turn.finish_reason != "STOP":
        return f"kept calling the tool and never answered. {_MODEL_HINT}"
    if code not in turn.text.lower():
        return f"called the tool but ignored its result. {_MODEL_HINT}"
    return None


def _print_field(name: str, value: str) -> None:
    print(f"{name + ':':8}{redact(value)}", flush=True)
