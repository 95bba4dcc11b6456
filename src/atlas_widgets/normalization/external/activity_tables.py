"""Renders a custom activity type, such as a plan, as a surface of tables."""

from typing import Any

from ...events.wire import CATALOG_ID, Event
from ...utils.json_codec import encode_json
from ...utils.labels import humanize_name

_SURFACE = {"surfaceId": "activity"}


def render_activity_tables(kind: str, content: dict[str, Any]) -> list[Event]:
    """Render one table for each list in `content`, and one for all other values."""
    lists = {name: value for name, value in content.items() if isinstance(value, list) and value}
    summary_rows = [
        {"Name": humanize_name(name), "Value": _format_cell(value)}
        for name, value in content.items()
        if name not in lists
    ]
    tables = [summary_rows] if summary_rows else []
    tables += [[_build_row(name, item) for item in items] for name, items in lists.items()]
    components: list[Event] = [{"component": "Overline", "text": humanize_name(kind.lower())}]
    components += [{"component": "DataTable", "rows": rows} for rows in tables]
    identified_components = [
        {"id": f"part{index}", **component} for index, component in enumerate(components)
    ]
    root = {
        "id": "root",
        "component": "Column",
        "children": [component["id"] for component in identified_components],
    }
    return [
        {"version": "v0.9", "createSurface": {**_SURFACE, "catalogId": CATALOG_ID}},
        {"version": "v0.9", "updateComponents": {**_SURFACE, "components": [root, *identified_components]}},
    ]


def _build_row(name: str, item: Any) -> dict[str, Any]:
    return {
        key: _format_cell(value) for key, value in (item if isinstance(item, dict) else {name: item}).items()
    }


def _format_cell(value: Any) -> Any:
    return encode_json(value).decode() if isinstance(value, dict | list) else value
