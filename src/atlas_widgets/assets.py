"""Access to the built front-end scripts."""

import functools
import gzip
import hashlib
from pathlib import Path

from .errors import AtlasError

_STATIC_DIRECTORY = Path(__file__).parent / "static"


@functools.cache
def read_script(name: str) -> bytes:
    paths_by_name = {path.stem: path for path in _STATIC_DIRECTORY.glob("*.js")}
    if name not in paths_by_name:
        raise AtlasError(
            f"The script {name!r} is not built. Reinstall atlas-widgets, or run `npm run build` in js/."
        )
    return paths_by_name[name].read_bytes()


@functools.cache
def get_script_hash(name: str) -> str:
    """Return the browser's cache key for script `name`, so that an upgrade never runs stale code."""
    return hashlib.sha256(read_script(name)).hexdigest()[:16]


@functools.cache
def compress_script(name: str) -> bytes:
    return gzip.compress(read_script(name), compresslevel=5)
