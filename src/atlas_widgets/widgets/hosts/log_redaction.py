"""Filters messages that contain an API key out of Jupyter's debug logs, which log every incoming message."""

import logging

from .kernel import get_current_kernel


def _has_no_secrets(record: logging.LogRecord) -> bool:
    # The key is not yet registered with `redact`, so drop the whole log record.
    return record.levelno > logging.DEBUG or "atlasSecrets" not in str(record.args)


def install_secret_log_filter() -> None:
    logging.getLogger("Comm").addFilter(_has_no_secrets)
    if (kernel := get_current_kernel()) is not None:
        kernel.log.addFilter(_has_no_secrets)
