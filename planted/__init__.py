"""Hide a structure in noise and find it again.

`generate`, `read`, `solve`, `score`, `sweep` and `threshold` run on this machine. `Client` sends
the same requests to a service.
"""

import importlib
from typing import TYPE_CHECKING, Any

from planted.core.errors import (
    InvalidInput,
    JobFailed,
    PlantedError,
    ServiceError,
    SolverFailed,
    TooLarge,
)
from planted.core.version import VERSION

if TYPE_CHECKING:
    from planted.client import Client
    from planted.external.command import Command
    from planted.instance import Instance
    from planted.local import generate, load, read, score, solve, sweep, threshold, write

__version__ = VERSION
__all__ = [
    "Client",
    "Command",
    "Instance",
    "InvalidInput",
    "JobFailed",
    "PlantedError",
    "ServiceError",
    "SolverFailed",
    "TooLarge",
    "generate",
    "load",
    "read",
    "score",
    "solve",
    "sweep",
    "threshold",
    "write",
]
_HOMES = {
    "Client": "planted.client",
    "Command": "planted.external.command",
    "PlantedSampler": "planted.ocean",
}


def __getattr__(name: str) -> Any:
    """Load on first use, so that a client never waits for the compiler."""
    if name not in (*__all__, *_HOMES):  # which also has what needs an optional package
        raise AttributeError(f"module 'planted' has no attribute {name!r}")
    module = importlib.import_module(_HOMES.get(name, "planted.local"))
    return globals().setdefault(name, getattr(module, name))


def __dir__() -> list[str]:
    return __all__
