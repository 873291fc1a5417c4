"""Stored instances."""

import contextlib
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from planted import archive, scoring
from planted.instance import Instance
from planted.specs.results import InstanceInfo, InstancePage, Score, Solution
from planted_worker.store.database import FORMAT, Database, checked, key, new_id
from planted_worker.store.refusals import Forbidden, NotFound

# One large value would stall every client, and a whole mebibyte would waste a quarter of its room.
_CHUNK = 2**20 - 64
_CHUNKS_AT_ONCE = 8
_UPLOAD_SECONDS = 30  # after which the chunks of an interrupted upload vanish
_MOST_CACHED_BYTES = 2**26
_BYTES_PER_ITEM = 100  # roughly, for a vertex or an edge of an instance that has been solved


class Instances:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._redis = database.redis
        self._cached: dict[str, Instance] = {}

    def add(
        self, instance: Instance, *, blind: bool = False, expires_in: float | None = None
    ) -> InstanceInfo:
        packed = archive.pack(instance)
        settings = self._database.settings
        now = datetime.now(UTC)
        self._database.require_room(len(packed))
        lifetime = expires_in or settings.expires_in
        expires_at = now + timedelta(seconds=lifetime) if lifetime else None
        extras: dict[str, object] = {"created_at": now, "expires_at": expires_at}
        if blind:
            extras |= {"blind": True, "scores_used": 0, "scores_allowed": settings.blind_scores}
        info = archive.describe(instance, new_id()).model_copy(update=extras)
        chunks = [packed[first : first + _CHUNK] for first in range(0, len(packed), _CHUNK)]
        chunks_key = key("instance", info.id, "chunks")
        for first in range(0, len(chunks), _CHUNKS_AT_ONCE):
            with self._redis.pipeline() as batch:
                batch.rpush(chunks_key, *chunks[first : first + _CHUNKS_AT_ONCE])
                batch.expire(chunks_key, _UPLOAD_SECONDS).execute()
        self._database.run(
            "keep_instance",
            instance=info.id,
            chunks=len(chunks),
            format=FORMAT,
            info=info.model_dump_json(),
            expires_at=expires_at and expires_at.timestamp(),
        )
        return info

    def info(self, instance_id: str, *, even_if_deleted: bool = False) -> InstanceInfo:
        stored, scores, deleted = self._redis.hmget(
            key("instance", checked(instance_id, "instance")), "info", "scores", "deleted"
        )
        if stored is None or (deleted and not even_if_deleted):
            raise NotFound(f"there is no instance {instance_id}")
        info = InstanceInfo.model_validate_json(stored)
        return info.model_copy(update={"scores_used": int(scores)}) if info.blind else info

    def page(self, *, before: int | None, limit: int) -> InstancePage:
        """Newest first."""
        newest = "+inf" if before is None else f"({before}"
        found = self._redis.zrevrangebyscore(key("instances"), newest, "-inf", 0, limit + 1, True)
        infos = []
        for instance_id, _ in found[:limit]:
            with contextlib.suppress(NotFound):  # deleted just now
                infos.append(self.info(instance_id.decode()))
        cursor = str(int(found[limit - 1][1])) if len(found) > limit else None
        return InstancePage(instances=infos, next_cursor=cursor)

    def _load(self, info: InstanceInfo) -> Instance:
        chunks_key = key("instance", info.id, "chunks")
        count = self._redis.llen(chunks_key)
        chunks = [
            chunk
            for first in range(0, count, _CHUNKS_AT_ONCE)
            for chunk in self._redis.lrange(chunks_key, first, first + _CHUNKS_AT_ONCE - 1)
        ]
        if not count or len(chunks) < count:
            raise NotFound(f"there is no instance {info.id}")
        return archive.unpack(info, b"".join(chunks))

    def load(self, instance_id: str, *, even_if_deleted: bool = False) -> Instance:
        """A blind instance comes without its truth, so that no solve can be an oracle for it."""
        info = self.info(instance_id, even_if_deleted=even_if_deleted)
        return replace(self._load(info), hidden=None) if info.blind else self._load(info)

    def load_for_job(self, instance_id: str) -> Instance:
        """The last one is kept if it is small, since users try several solvers on one instance."""
        if (instance := self._cached.get(instance_id)) is None:
            self._cached = {}
            instance = self.load(instance_id, even_if_deleted=True)
            edge_bytes = min(instance.n**2 // 8, _BYTES_PER_ITEM * instance.m)
            if edge_bytes + _BYTES_PER_ITEM * instance.n <= _MOST_CACHED_BYTES:
                self._cached = {instance_id: instance}
        return instance

    def truth(self, instance_id: str) -> Solution:
        if self.info(instance_id).blind:
            raise Forbidden("this instance is blind: post an answer to its `score` instead")
        instance = self.load(instance_id)
        if instance.hidden is None:
            raise NotFound("nothing is known to be planted in this instance")
        return instance.to_solution(instance.hidden)

    def score(self, instance_id: str, solution: Solution) -> Score:
        info = self.info(instance_id)
        metrics = scoring.score(self._load(info), solution).model_dump()
        if not info.blind:
            return Score(**metrics)
        allowed = info.scores_allowed
        if not (used := self._database.run("spend_score", instance=info.id, allowed=allowed)):
            raise Forbidden(f"all {allowed} scores of this blind instance are used")
        return Score(**metrics, scores_used=used, scores_allowed=allowed)

    def delete(self, instance_id: str) -> None:
        """Jobs that use it still finish."""
        if not self._database.run("delete_instance", instance=checked(instance_id, "instance")):
            raise NotFound(f"there is no instance {instance_id}")
