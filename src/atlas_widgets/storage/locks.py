"""Exclusive locks on conversation names. The operating system releases them when their process exits.

A process locks one file for all its names in a library, so a name needs no file descriptor of its own.
docs/library-format.md specifies the files.
"""

import contextlib
import functools
import hashlib
import secrets
import threading
from collections.abc import Callable
from pathlib import Path

import filelock

from ..concurrency.fork import register_fork_hooks
from .sqlite import wrap_storage_errors

_PROBE_TIMEOUT_SECONDS = 0.2  # another process may be probing the lock file of the same exited owner


class _LockOwner:
    """This process's lock file and name markers in one directory."""

    def __init__(self, directory: Path) -> None:
        self.path = directory / f"{secrets.token_hex(8)}.lock"
        self.markers: set[Path] = set()
        self.lock = filelock.FileLock(self.path, thread_local=False)
        self.lock.acquire()


_owners: dict[Path, _LockOwner] = {}
_owners_lock = threading.Lock()


def acquire_name_lock(library_path: Path, name: str) -> Callable[[], None] | None:
    """Return the function that releases `name`, or `None` if it is in use."""
    digest = hashlib.sha256(name.encode()).hexdigest()[:32]
    directory = library_path.parent / "claims" / "owners"
    with wrap_storage_errors(library_path), _owners_lock:
        for level in (directory.parent, directory):
            level.mkdir(exist_ok=True, mode=0o700)
        try:
            with filelock.FileLock(directory.parent / f"{digest}.lock", blocking=False):
                return _acquire_digest_lock(directory, digest)
        except filelock.Timeout:
            return None


def _acquire_digest_lock(directory: Path, digest: str) -> Callable[[], None] | None:
    owner = _owners.get(directory)
    for marker in directory.glob(f"{digest}.*"):
        if owner and marker in owner.markers:
            return None
        other_owner = directory / f"{marker.suffix[1:]}.lock"
        if owner is None or other_owner != owner.path:
            # Times out if its owner is alive.
            with filelock.FileLock(other_owner, timeout=_PROBE_TIMEOUT_SECONDS):
                other_owner.unlink(missing_ok=True)
        marker.unlink(missing_ok=True)
    if owner is None or not owner.path.exists():
        owner = _owners[directory] = _LockOwner(directory)
    marker = directory / f"{digest}.{owner.path.stem}"
    marker.touch()
    owner.markers.add(marker)
    return functools.partial(_release_name_lock, owner, marker)


def _release_name_lock(owner: _LockOwner, marker: Path) -> None:
    with _owners_lock, contextlib.suppress(OSError):  # a marker whose owner is unlocked has no effect
        owner.markers.discard(marker)
        if not owner.markers:
            if _owners.get(marker.parent) is owner:
                del _owners[marker.parent]
            owner.lock.release()
            owner.path.unlink(missing_ok=True)
        marker.unlink(missing_ok=True)


def _reset_after_fork() -> None:
    global _owners, _owners_lock
    _owners, _owners_lock = {}, threading.Lock()


register_fork_hooks(after_in_child=_reset_after_fork)
