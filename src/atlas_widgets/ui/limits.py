"""Size limits for a surface. The renderer's limits are in js/src/catalog/limits.ts."""

from ..errors import ValidationError

MAX_COMPONENT_COUNT = 10_000
MAX_RENDERED_COUNT = 20_000
"""Component instances after template expansion."""
MAX_DEPTH = 50
MAX_SURFACE_COUNT = 20
"""Per card."""
MAX_MESSAGE_COUNT = 10_000
MAX_VALUE_COUNT = 300_000
MAX_CHARACTER_COUNT = 4_000_000
MAX_LIST_GAP = 1_000
"""How far past the end of a list a data update may write."""
MAX_PATTERN_LENGTH = 500


def check_component_count(count: int) -> None:
    if count > MAX_COMPONENT_COUNT:
        raise ValidationError(
            f"The surface is too large: it has more than {MAX_COMPONENT_COUNT:,} components. "
            "Use a DataTable or a list template for repeated content."
        )
