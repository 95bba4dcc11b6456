"""Imports jsonschema without its optional rfc3987-syntax dependency, which takes seconds to load.

If rfc3987-syntax is installed, as it is with Jupyter Server, jsonschema imports it, and it builds about forty
parsers at import time. This module defers that until an IRI is validated, which Atlas never does.

A proxy replaces the package in `sys.modules` only while jsonschema is being imported. The proxy forwards
attribute access to the real package, in case another thread imports it during that time.
"""

import importlib
import importlib.util
import sys
import threading
import types
from typing import Any

_DEFERRED_PACKAGE = "rfc3987_syntax"
_lock = threading.Lock()


def import_jsonschema() -> None:
    """Call this before importing a package that uses jsonschema."""
    if (
        "jsonschema" in sys.modules
        or _DEFERRED_PACKAGE in sys.modules
        or not (spec := importlib.util.find_spec(_DEFERRED_PACKAGE))
    ):
        return
    proxy = importlib.util.module_from_spec(spec)
    proxy.__class__ = _LazyModuleProxy
    sys.modules.setdefault(_DEFERRED_PACKAGE, proxy)
    try:
        importlib.import_module("jsonschema")
    finally:
        _remove_proxy()


class _LazyModuleProxy(types.ModuleType):
    def is_valid_syntax(self, *args: Any, **kwargs: Any) -> Any:
        """Forward lazily the only function that jsonschema imports."""
        return _import_deferred_package().is_valid_syntax(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        return getattr(_import_deferred_package(), name)


def _import_deferred_package() -> types.ModuleType:
    _remove_proxy()
    return importlib.import_module(_DEFERRED_PACKAGE)


def _remove_proxy() -> None:
    with _lock:
        if isinstance(sys.modules.get(_DEFERRED_PACKAGE), _LazyModuleProxy):
            del sys.modules[_DEFERRED_PACKAGE]
