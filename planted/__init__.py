"""Hide a structure in noise and find it again.

`generate`, `read`, `solve`, `score`, `sweep` and `threshold` run in this process. `Client` sends
the same requests to a service.
"""

import importlib
from typing import TYPE_CHECKING, Any

from planted.core.errors import InvalidInput, JobFailed, PlantedError, ServiceError, TooLarge

if TYPE_CHECKING:
    from planted.client import Client
    from planted.instance import Instance
    from planted.local import generate, read, score, solve, sweep, threshold, write

__version__ = "0.1.0"
__all__ = [
    "Client",
    "Instance",
    "InvalidInput",
    "JobFailed",
    "PlantedError",
    "ServiceError",
    "TooLarge",
    "generate",
    "read",
    "score",
    "solve",
    "sweep",
    "threshold",
    "write",
]


def __getattr__(name: str) -> Any:
    """Load on first use, so that a client never waits for the compiler."""
    if name not in __all__:
        raise AttributeError(f"module 'planted' has no attribute {name!r}")
    module = importlib.import_module("planted.client" if name == "Client" else "planted.local")
    return globals().setdefault(name, getattr(module, name))


def __dir__() -> list[str]:
    return __all__
