"""One process's way to the shared state."""

from dataclasses import dataclass
from typing import Self

from planted_worker.settings import Settings
from planted_worker.store.claims import ClaimStore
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
    claims: ClaimStore

    @classmethod
    def open(cls, settings: Settings, send: Send) -> Self:
        """Nothing connects until it is used."""
        database = Database(settings)
        instances = Instances(database)
        jobs = Jobs(database, send, instances)
        return cls(database, send, instances, jobs, ClaimStore(database, send, instances, jobs))
