"""Everything that one process needs to reach the shared state."""

from dataclasses import dataclass
from typing import Self

from planted_worker.database import Database
from planted_worker.instances import Instances
from planted_worker.jobs import Jobs
from planted_worker.queue import Queue
from planted_worker.settings import Settings


@dataclass(frozen=True)
class Store:
    database: Database
    queue: Queue
    instances: Instances
    jobs: Jobs

    @classmethod
    def open(cls, settings: Settings) -> Self:
        """Nothing connects until it is used."""
        database = Database(settings)
        queue, instances = Queue(database.url), Instances(database)
        return cls(database, queue, instances, Jobs(database, queue, instances))
