"""Reads and writes the settings file, which docs/settings.md specifies. The chat interprets its values."""

import json
from pathlib import Path
from typing import Any

lazy import filelock

from ..errors import StorageError
from ..utils.files import read_file, write_file
from .sqlite import get_atlas_home

FORMAT_VERSION = 1
_MAX_FILE_BYTES = 65_536
_LOCK_TIMEOUT_SECONDS = 2


class _CorruptSettingsError(StorageError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path} is damaged ({cause}). Changing any setting starts a new file.")


def get_settings_path() -> Path:
    return get_atlas_home() / "settings.json"


def read_settings() -> dict[str, Any]:
    return _read_settings_file(get_settings_path())


def write_setting(name: str, value: Any) -> None:
    """Set `name` to `value`, preserving the settings that other kernels have written."""
    path = get_settings_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with filelock.FileLock(path.with_suffix(".lock"), timeout=_LOCK_TIMEOUT_SECONDS):
            try:
                stored = _read_settings_file(path)
            except _CorruptSettingsError:
                stored = {}
                path.replace(path.with_suffix(".damaged.json"))
            text = json.dumps({"format": FORMAT_VERSION, **stored, name: value}, indent=2)
            write_file(path, f"{text}\n".encode())
    except OSError as error:
        raise StorageError(f"{path} was not saved: {error.strerror or error}.") from error


def _read_settings_file(path: Path) -> dict[str, Any]:
    try:
        stored = json.loads(read_file(path, _MAX_FILE_BYTES))
    except StorageError as error:
        if isinstance(error.__cause__, FileNotFoundError | NotADirectoryError):
            return {}
        raise
    except (ValueError, RecursionError) as error:
        raise _CorruptSettingsError(path, str(error)) from None
    if not isinstance(stored, dict):
        raise _CorruptSettingsError(path, "it is not a JSON object")
    if not isinstance(version := stored.get("format", FORMAT_VERSION), int):
        raise _CorruptSettingsError(path, f"its format is {version!r:.40}, not a whole number")
    if version > FORMAT_VERSION:
        raise StorageError(
            f"{path} has format {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade atlas-widgets."
        )
    return stored
