"""Bounded reads and atomic writes."""

import contextlib
import functools
import os
import secrets
from pathlib import Path

from ..errors import StorageError


def read_file(path: Path, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            # A pipe has no size, so the read is bounded too.
            if (
                os.fstat(file.fileno()).st_size <= max_bytes
                and len(data := file.read(max_bytes + 1)) <= max_bytes
            ):
                return data
    except OSError as error:
        raise StorageError(f"{path} cannot be read: {error.strerror or error}.") from error
    raise StorageError(f"{path} cannot be read: it is larger than the limit of {max_bytes:,} bytes.")


def write_file(path: Path, data: bytes) -> None:
    """Write `data` to `path` atomically: readers never see a partial file, even if the process is killed.

    The file is created with mode 0o600, since it contains a conversation, a key or settings.
    """
    target = Path(os.path.realpath(path))
    temporary_path = target.with_name(f".atlas-{secrets.token_hex(6)}.tmp")
    try:
        with open(temporary_path, "xb", opener=functools.partial(os.open, mode=0o600)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(target)
    except OSError as error:
        raise StorageError(f"{path} was not saved: {error.strerror or error}.") from error
    finally:
        with contextlib.suppress(OSError):
            temporary_path.unlink()
