"""Applies a card's messages to its surfaces, and validates the resulting component graph."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ...errors import ValidationError
from ..components.component import CATALOG, get_child_properties, is_built_in
from ..components.surface import Message
from ..data_model import get_value, set_value, split_path
from ..limits import (
    MAX_DEPTH,
    MAX_RENDERED_COUNT,
    MAX_SURFACE_COUNT,
    check_component_count,
)

Reference = tuple[str, str | None]
"""A child's id, and the path of the list that repeats it if it is a template."""
Graph = dict[str, list[Reference]]


@dataclass
class SurfaceContents:
    components: dict[str, dict[str, Any]] = field(default_factory=dict)
    data: Any = field(default_factory=dict)
    validated_graphs: dict[bool, Graph] = field(default_factory=dict)
    """The validated graph for each value of `partial`. Copies share it until their components change."""


def split_message(message: Message) -> tuple[str, dict[str, Any]]:
    """Return the kind and body of a valid `message`."""
    return next((kind, body) for kind, body in message.items() if kind != "version")


def apply_messages(surfaces: dict[str, SurfaceContents], messages: Iterable[Message]) -> None:
    copies: dict[int, Any] = {}
    for kind, body in map(split_message, messages):
        surface_id = body["surfaceId"]
        if kind == "createSurface":
            if surface_id in surfaces:
                raise ValidationError(
                    f"Surface {surface_id!r} already exists. Update it, or delete it first."
                )
            if len(surfaces) == MAX_SURFACE_COUNT:
                raise ValidationError(
                    f"The card is too large: it has more than {MAX_SURFACE_COUNT} surfaces."
                )
            surfaces[surface_id] = SurfaceContents()
        elif surface_id not in surfaces:
            raise ValidationError(f"There is no surface {surface_id!r}. Send createSurface before {kind}.")
        elif kind == "deleteSurface":
            del surfaces[surface_id]
        elif kind == "updateComponents":
            surfaces[surface_id].components.update(_index_by_id(body["components"]))
            surfaces[surface_id].validated_graphs = {}
        else:
            surface, keys = surfaces[surface_id], split_path(body.get("path") or "/")
            surface.data = set_value(surface.data, keys, body.get("value"), copies)


def _index_by_id(components: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    components_by_id: dict[str, dict[str, Any]] = {}
    for component in components:
        if components_by_id.setdefault(component["id"], component) is not component:
            raise ValidationError(f"Two components have the id {component['id']!r}. Give each its own.")
    return components_by_id


def get_references(component: dict[str, Any]) -> list[Reference]:
    if not is_built_in(component["component"]):
        return []
    child_ids = [
        component[key] for key in get_child_properties(CATALOG[component["component"]]) if key in component
    ]
    tabs = [tab["child"] for tab in component.get("tabs", [])]
    direct_references: list[Reference] = [(child, None) for child in (*child_ids, *tabs)]
    children = component.get("children", [])
    if isinstance(children, dict):
        return [(children["componentId"], children["path"]), *direct_references]
    return [(child, None) for child in children] + direct_references


def check_structure(surface: SurfaceContents, *, partial: bool) -> None:
    """Validate the graph of `surface`. Orphans are allowed, since updates do not delete components."""
    if partial not in surface.validated_graphs:
        surface.validated_graphs[partial] = _build_validated_graph(surface, partial)
    _check_expansion(surface.validated_graphs[partial], surface.data)


def _build_validated_graph(surface: SurfaceContents, partial: bool) -> Graph:
    check_component_count(len(surface.components))
    graph = {name: get_references(component) for name, component in surface.components.items()}
    if graph and not partial:
        _check_complete(graph)
    heights: dict[str, int] = {}
    for name in graph:
        _compute_height(name, [], graph, heights)
    return graph


def _check_complete(graph: Graph) -> None:
    if "root" not in graph:
        raise ValidationError('The root is missing: give the outermost component the id "root".')
    for name, children in graph.items():
        for child, _ in children:
            if child not in graph:
                raise ValidationError(
                    f"Component {name!r} has a missing child: no component has the id {child[:60]!r}. "
                    "Define it, or remove the reference."
                )


def _compute_height(name: str, ancestors: list[str], graph: Graph, heights: dict[str, int]) -> int:
    if name in ancestors:
        cycle = " -> ".join([*ancestors[ancestors.index(name) :], name])
        raise ValidationError(f"The components form a cycle: {cycle}. None may contain itself.")
    if len(ancestors) + heights.get(name, 1) > MAX_DEPTH:
        raise ValidationError(f"The surface is too deep: it nests more than {MAX_DEPTH} levels. Flatten it.")
    if name not in heights:
        child_heights = (
            _compute_height(child, [*ancestors, name], graph, heights) for child, _ in graph.get(name, [])
        )
        heights[name] = 1 + max(child_heights, default=0)
    return heights[name]


def _check_expansion(graph: Graph, data: Any) -> None:
    instances = [("root", data)]
    for name, item in instances:
        for child, path in graph.get(name, []):
            items = (
                [item]
                if path is None
                else get_value(data if path.startswith("/") else item, split_path(path))
            )
            if isinstance(items, list):
                instances.extend((child, element) for element in items)
            if len(instances) > MAX_RENDERED_COUNT:
                raise ValidationError(
                    f"The surface is too large: its templates and repeated children expand to more than "
                    f"{MAX_RENDERED_COUNT:,} components at {name!r}. Shorten the lists, or use a DataTable."
                )
