"""The IPython shell, if this process has one."""

import sys
from typing import Any


def get_ipython_shell() -> Any:
    ipython = sys.modules.get("IPython")
    return ipython.get_ipython() if ipython else None
