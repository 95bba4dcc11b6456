"""Turn the `model` argument into a `Model`."""

import inspect

from ..errors import ValidationError
from .base import Model
from .credentials import Server, get_key
from .function import FunctionModel
from .hosted import create_hosted_model
from .registry import PROVIDERS, get_environment_variable


def resolve_model(spec: object, *, demo: Model | None) -> Model | None:
    """Return the model for `spec`. For `None`, use the environment's model, or else `demo`."""
    if spec is None:
        return _from_environment(demo)
    if isinstance(spec, Model):
        return spec
    if isinstance(spec, str):
        return _from_string(spec, demo, origin="model")
    if inspect.isasyncgenfunction(spec):
        return FunctionModel(spec)
    raise ValidationError(f"model cannot be of type {type(spec).__name__}. {_describe_accepted_values()}")


def _from_environment(demo: Model | None) -> Model | None:
    if spec := get_environment_variable("ATLAS_MODEL"):
        return _from_string(spec, demo, origin="ATLAS_MODEL")
    for name, provider in PROVIDERS.items():
        if not provider.is_chosen_by_key:
            continue
        if provider.get_environment_key() or get_key(Server(name, provider.get_normalized_url())):
            return _from_string(name, demo, origin="model")
    return demo


def _from_string(spec: str, demo: Model | None, *, origin: str) -> Model:
    prefix, _, suffix = spec.partition(":")
    provider, name = prefix.strip().lower(), suffix.strip()
    if (provider, name) == ("demo", ""):
        if demo is None:
            raise ValidationError(
                f'{origin} is "demo", but this agent has no demo model. Name a real one, such as "gemini".'
            )
        return demo
    if provider not in PROVIDERS:
        # The message omits the value, which may be an API key pasted by mistake.
        raise ValidationError(f"{origin} does not start with a known provider. {_describe_accepted_values()}")
    model = name or PROVIDERS[provider].get_default_model()
    if model is None:
        raise ValidationError(f'{provider} has no default model. Name one in {origin}: "{provider}:ID".')
    return create_hosted_model(provider, model)


def _describe_accepted_values() -> str:
    strings = ", ".join(f'"{name}:ID"' for name in PROVIDERS)
    return (
        f'Use {strings}, "demo", a Model such as OpenAIModel(ID, base_url=...), '
        "or an async generator function that yields text."
    )
