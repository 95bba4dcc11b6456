"""Atlas's exception classes and error logging."""

import logging
import re
import traceback
from typing import Any, ClassVar

from .redaction import redact

_BASE64_MEDIA = re.compile(r"[A-Za-z0-9+/_-]{400,}={0,2}")

# Errors are already displayed in the chat or raised; the handler keeps them out of cell output.
_logger = logging.getLogger("atlas_widgets")
_logger.addHandler(logging.NullHandler())


def log_failure(operation: str, error: BaseException) -> None:
    """Log `error` as redacted text, since its exception chain could contain an API key or an image."""
    if isinstance(error, AtlasError) and not error.__cause__:
        details = str(error)
    else:
        details = "".join(traceback.format_exception(error))
    _logger.error("%s failed: %s", operation, _BASE64_MEDIA.sub("[media]", redact(details)))


class AtlasError(Exception):
    """The base class of Atlas's errors. The message states the cause and, if there is one, the fix."""

    kind: ClassVar[str] = "error"
    is_final: ClassVar[bool] = False
    """Whether an unchanged retry would fail again. If true, the chat offers no Retry."""

    def __init__(self, message: str, *, retryable: bool = False, retry_after: float | None = None) -> None:
        super().__init__(redact(message))
        self.retryable = retryable
        self.retry_after = retry_after


class AuthError(AtlasError):
    """No model or API key is configured, or the provider rejected the key."""

    kind = "auth"


class RateLimitError(AtlasError):
    """The provider's rate limit or quota was exceeded."""

    kind = "rate_limit"


class NetworkError(AtlasError):
    """The provider was unreachable, or its stream was truncated."""

    kind = "network"


class AtlasTimeoutError(AtlasError, TimeoutError):
    """A stream stalled, or a wait timed out."""

    kind = "timeout"


class ProviderError(AtlasError):
    """The model or its server failed, or rejected the request."""

    kind = "provider"


class ContextOverflowError(ProviderError):
    """The conversation no longer fits the model's context window."""

    kind = "context_overflow"
    is_final = True


class ValidationError(AtlasError, ValueError):
    """An argument, an edit, a patch or a surface is not valid. Nothing was changed."""

    kind = "validation"


class ToolError(AtlasError):
    """Raise this in a tool to give the model a message with no traceback."""

    kind = "tool"


class ApprovalRequired(AtlasError):
    """A turn has an interrupt and no UI to resolve it. Resolve `interrupt`, then wait on `turn`."""

    kind = "approval_required"

    def __init__(self, message: str, *, interrupt: Any = None, turn: Any = None) -> None:
        super().__init__(message)
        self.interrupt = interrupt
        self.turn = turn


class StorageError(AtlasError):
    """A file or the library could not be read or written."""

    kind = "storage"


class DepartureError(AtlasError):
    """A run on a replay model diverged from the recording."""

    kind = "departure"
    is_final = True


# Collected at import: later subclasses inherit their base's `kind` and may take other arguments.
_ERROR_CLASSES: list[type[AtlasError]] = [*AtlasError.__subclasses__(), ContextOverflowError]


def create_error_from_kind(kind: str, message: str) -> AtlasError:
    """Create the error whose class has the logged `kind`, or an `AtlasError` if there is none."""
    return {error_class.kind: error_class for error_class in _ERROR_CLASSES}.get(kind, AtlasError)(message)
