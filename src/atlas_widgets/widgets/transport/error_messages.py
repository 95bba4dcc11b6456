"""Formats exceptions as error messages for the front end."""

from ...errors import AtlasError
from ...redaction import redact


def format_error_message(error: Exception) -> str:
    return redact(str(error) if isinstance(error, AtlasError) else f"{type(error).__name__}: {error}")
