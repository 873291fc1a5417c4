"""Why the store may turn a request down."""

from planted.core.errors import PlantedError


class NotFound(PlantedError):
    """No such job or instance."""


class Forbidden(PlantedError):
    """A blind instance keeps its secret."""


class Conflict(PlantedError):
    """The job is not in a state to do that."""


class QueueFull(PlantedError):
    """Too many jobs are open."""


class StorageFull(PlantedError):
    """Redis is near its memory limit."""


class UnfitRedis(PlantedError):
    """This Redis could lose jobs, or holds data that this release cannot read."""
