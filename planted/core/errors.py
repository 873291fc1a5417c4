"""Every error that planted raises on purpose.

PlantedError
├── InvalidInput      a request or file is wrong; the message names the field or line
│   └── TooLarge      it is past a stated limit
├── SolverFailed      a user's own solver crashed, or could not be read, from its first trials on
└── ServiceError      a service refused or could not be reached (from `Client`)
    └── JobFailed     it accepted the job, which then failed or was canceled
"""


class PlantedError(Exception):
    """The root of the tree."""


class InvalidInput(PlantedError, ValueError):
    """A request or file is wrong."""


class TooLarge(InvalidInput):
    """Input is past a stated limit."""


class SolverFailed(PlantedError):
    """A user's own solver gives no answers. The message has the first reason."""


class ServiceError(PlantedError):
    """Carries the service's own explanation, and its HTTP status if it answered."""

    def __init__(self, detail: str, status: int | None = None) -> None:
        super().__init__(detail)
        self.status = status


class JobFailed(ServiceError):
    """A job ended without a result."""
