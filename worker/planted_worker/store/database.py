"""The connection to Redis: its keys, its scripts, its fitness and its room."""

import functools
import itertools
import json
import logging
import re
import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from importlib import resources
from typing import Any

import redis

from planted_worker.logs import log
from planted_worker.settings import Settings
from planted_worker.store.refusals import NotFound, StorageFull, UnfitRedis

FORMAT = 2  # of everything stored; tests/stored holds a sample of each that must always open
OUTAGE = (redis.ConnectionError, redis.TimeoutError, redis.ReadOnlyError)
Arguments = tuple[list[bytes | str], dict[str, Any]]  # of a script: binary, and named

_OLDEST_REDIS = 7  # the first whose scripts can ask to run when it is full
_USABLE_SHARE = 0.8  # of Redis's own limit, at which it would refuse even messages
_RETRY_SECONDS = 0.05
_TRIES_BEFORE_WARNING = 40  # two seconds, in which a Redis that is only starting has answered
_TRIES_PER_WARNING = 200


def key(*parts: str) -> str:
    return ":".join(("planted", *parts))


def new_id() -> str:
    return secrets.token_hex(12)


def checked(identifier: str, kind: str) -> str:
    """Only what could be one of our ids becomes part of a key."""
    if not re.fullmatch("[0-9a-f]{24}", identifier):
        raise NotFound(f"there is no {kind} {identifier!r:.60}")
    return identifier


@functools.cache
def _source(name: str) -> str:
    folder = resources.files("planted_worker.store") / "lua"
    return (folder / "shared.lua").read_text() + (folder / f"{name}.lua").read_text()


def _encoded(binary: Sequence[bytes | str], given: Mapping[str, object]) -> list[bytes | str]:
    present = {name: value for name, value in given.items() if value is not None}
    return [json.dumps(present), *binary]


class Database:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.url = settings.require_redis_url()
        # Untyped: redis-py declares every reply as possibly awaitable.
        self.redis: Any = redis.Redis.from_url(
            self.url, socket_timeout=10, socket_connect_timeout=2, max_connections=1000
        )
        self._script = functools.cache(lambda name: self.redis.register_script(_source(name)))

    def run(self, script: str, *binary: bytes | str, **given: object) -> Any:
        """Run lua/<script>.lua, atomically."""
        return self._script(script)(args=_encoded(binary, given))

    def run_each(self, script: str, calls: Sequence[Arguments]) -> list[Any]:
        """Run it several times in one round trip, and so with one write to the disk."""
        if len(calls) == 1:  # a pipeline first asks whether Redis has the script
            return [self._script(script)(args=_encoded(*calls[0]))]
        with self.redis.pipeline(transaction=False) as batch:
            for call in calls:
                self._script(script)(args=_encoded(*call), client=batch)
            return list(batch.execute())

    def wait_until_fit(
        self,
        upgrade: Callable[["Database"], None],
        pause: Callable[[], None] = lambda: time.sleep(_RETRY_SECONDS),
    ) -> None:
        """Wait for Redis to answer, refuse one that could lose jobs, and upgrade its data."""
        for attempt in itertools.count():
            try:
                self._check_fitness()
                return upgrade(self)
            except redis.AuthenticationError as error:
                raise UnfitRedis(f"Redis refuses PLANTED_REDIS_URL's password: {error}") from None
            except OUTAGE as error:
                if attempt % _TRIES_PER_WARNING == _TRIES_BEFORE_WARNING:
                    log("waiting for Redis", logging.WARNING, cause=str(error))
                pause()

    def _check_fitness(self) -> None:
        info = self.redis.info()
        if info["loading"]:  # until it has done so, it says that it keeps no log
            raise redis.BusyLoadingError("Redis is loading its data")
        if int(str(info["redis_version"]).split(".")[0]) < _OLDEST_REDIS:
            raise UnfitRedis(
                f"Redis {info['redis_version']} is too old; version {_OLDEST_REDIS} is needed"
            )
        if info["maxmemory"] and info["maxmemory_policy"] != "noeviction":
            raise UnfitRedis("Redis may evict jobs; set its `maxmemory-policy noeviction`")
        if not info["aof_enabled"] and not self.settings.allow_volatile_redis:
            raise UnfitRedis(
                "Redis would lose jobs on a restart; set its `appendonly yes` and `appendfsync"
                " always`, or accept that with PLANTED_ALLOW_VOLATILE_REDIS=1"
            )
        try:
            if self.redis.config_get("appendfsync").get("appendfsync") != "always":
                log("Redis may lose its last writes; set `appendfsync always`", logging.WARNING)
        except redis.ResponseError:
            log("Redis hides its configuration; check `appendfsync always`", logging.WARNING)

    def memory(self) -> tuple[int, int]:
        """The bytes used or promised to open jobs, and the most that may be."""
        with self.redis.pipeline(transaction=False) as batch:
            info, reserved = batch.info("memory").hget(key("counters"), "reserved_bytes").execute()
        limit = int(self.settings.max_stored_bytes)
        if info["maxmemory"]:
            limit = min(limit, int(_USABLE_SHARE * info["maxmemory"]))
        return info["used_memory"] + int(float(reserved or 0)), limit

    def require_room(self, size: int) -> None:
        used, limit = self.memory()
        if used + size > limit:
            raise StorageFull(
                f"storage is full: {used:,} of {limit:,} bytes are taken, and this needs {size:,};"
                " delete instances or jobs"
            )
