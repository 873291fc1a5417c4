"""One process's way to the shared state."""

from dataclasses import dataclass
from typing import Self

from planted_worker.settings import Settings
from planted_worker.store.database import Database
from planted_worker.store.instances import Instances
from planted_worker.store.jobs import Jobs
from planted_worker.store.lanes import Send


@dataclass(frozen=True)
class Store:
    database: Database
    send: Send
    instances: Instances
    jobs: Jobs

    @classmethod
    def open(cls, settings: Settings, send: Send) -> Self:
        """Nothing connects until it is used."""
        database = Database(settings)
        instances = Instances(database)
        return cls(database, send, instances, Jobs(database, send, instances))
