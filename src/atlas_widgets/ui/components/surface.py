"""A component tree with its data model, and the A2UI messages that create it."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from ...events.wire import CATALOG_ID
from .actions import Handler
from .component import Component

Message = dict[str, Any]


@dataclass(frozen=True)
class Surface:
    """`handlers` maps action names to functions. A `reusable` surface stays enabled after an action."""

    root: Component
    data: Mapping[str, Any] | None = None
    _: KW_ONLY
    handlers: Mapping[str, Handler] = field(default_factory=dict)
    reusable: bool = False


def messages_for(
    surface_id: str, components: Sequence[Mapping[str, Any]], data: Mapping[str, Any] | None = None
) -> list[Message]:
    """Return the unvalidated messages that create a surface from a flat list of `components`."""
    bodies: dict[str, Message] = {
        "createSurface": {"catalogId": CATALOG_ID},
        "updateComponents": {"components": components},
    }
    if data is not None:
        bodies["updateDataModel"] = {"path": "/", "value": data}
    return [{"version": "v0.9", kind: {"surfaceId": surface_id, **body}} for kind, body in bodies.items()]
