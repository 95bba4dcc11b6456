"""Detects surfaces that are valid but would render with content silently missing."""

from typing import Any

from ...errors import ValidationError
from ..components.component import CATALOG
from ..components.tables import Chart, DataTable
from ..data_model import get_value, split_path
from .calls import iter_paths
from .structure import SurfaceContents, get_references


def lint_surface(surface: SurfaceContents, *, is_single_update: bool) -> None:
    """Lint a new `surface`. Updates are exempt: they may leave orphans and intermediate states."""
    if is_single_update:
        _check_unreferenced_components(surface)
    for name, component in surface.components.items():
        try:
            _check_dotted_paths(component, surface.data)
            _check_bound_rows(component, surface.data)
        except ValidationError as error:
            raise ValidationError(f"Component {name!r}: {error}") from None


def _check_unreferenced_components(surface: SurfaceContents) -> None:
    referenced_ids = {
        child for component in surface.components.values() for child, _ in get_references(component)
    }
    if orphan_ids := [name for name in surface.components if name not in referenced_ids and name != "root"]:
        raise ValidationError(
            f"No component has {', '.join(repr(name[:60]) for name in orphan_ids[:5])} as a "
            "child, so it would not "
            "be shown. Add it to a container's children, or remove it."
        )


def _check_dotted_paths(component: dict[str, Any], data: Any) -> None:
    for path in iter_paths(component):
        suggested_path = "/" + path.replace(".", "/").lstrip("/")
        if (
            "." in path
            and get_value(data, split_path(path)) is None
            and get_value(data, split_path(suggested_path)) is not None
        ):
            raise ValidationError(
                f"There is no data at {path!r}. A path is a JSON Pointer: write {suggested_path!r}."
            )


def _check_bound_rows(component: dict[str, Any], data: Any) -> None:
    component_class = CATALOG.get(component["component"])
    if component_class is None or not issubclass(component_class, Chart | DataTable):
        return
    key = "rows" if issubclass(component_class, DataTable) else "data"
    if isinstance(binding := component[key], dict) and binding["path"].startswith("/"):
        rows = get_value(data, split_path(binding["path"]))
        if isinstance(rows, list) and all(isinstance(row, dict) for row in rows):
            # Construct the component with the resolved rows to run its validators.
            properties: dict[str, Any] = component | {key: rows}
            del properties["component"]
            component_class(**properties)
