"""The cluster's queue: Redis Streams for parse and for news of fetches, Celery for learn."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import redis
from kombu.exceptions import OperationalError

from acird.errors import BackendDownError
from acird.messages import words_of
from acird.storage.catalog.database import Catalog
from acird.storage.catalog.job_kinds import Priority, QueueName
from acird.storage.catalog.jobs import take_unpublished, unpublished_jobs
from acird.storage.queues.celery_app import LEARN_QUEUE
from acird.storage.queues.port import Turn

_GROUP = "workers"
# The stream that wakes idle crawlers.
_NEWS = "news"
# Only the head of a long queue is in Redis; the rest waits in the catalog.
_WINDOW = 2_000
OVERDUE_SECONDS = 10.0
_ABANDONED_MILLISECONDS = 60_000
_LANES = {"urgent": [Priority.URGENT], "bulk": [Priority.BULK, Priority.BACKGROUND]}


class StreamQueue:
    name = "Redis"

    def __init__(
        self,
        catalog: Catalog,
        client: redis.Redis,
        prefix: str,
        send_to_miner: Callable[[int], object],
    ) -> None:
        self._catalog, self._prefix, self._send_to_miner = catalog, prefix, send_to_miner
        self._redis: Any = client

    def publish(self, queue: QueueName) -> None:
        with self._errors():
            if queue is QueueName.FETCH:
                # One line for all hosts would keep the quick ones behind the slow.
                self._redis.xadd(self._stream(queue, _NEWS), {"at": time.time()}, maxlen=1)
                return
            for lane in _LANES:
                self._publish(queue, lane)

    @contextmanager
    def receive(
        self, queue: QueueName, worker: str, limit: int, wait: float
    ) -> Iterator[list[int]]:
        streams = [self._stream(queue, lane) for lane in _LANES]
        with self._errors():
            self.publish(queue)
            messages = self._read(streams, worker, limit, wait)
        yield [int(fields[b"job"]) for _, entries in messages for _, fields in entries]
        with self._errors(), self._redis.pipeline() as pipeline:
            for stream, entries in messages:
                ids = [entry_id for entry_id, _ in entries]
                pipeline.xack(stream, _GROUP, *ids).xdel(stream, *ids)
            pipeline.execute()

    def wait_for_fetches(self, seconds: float) -> None:
        with self._errors():
            news = self._stream(QueueName.FETCH, _NEWS)
            self._redis.xread({news: "$"}, block=_milliseconds(seconds))

    def take_turns(self, gaps: Sequence[tuple[str, float]]) -> list[Turn]:
        """Redis answers at once, so only a host that is free is reserved."""
        with self._errors(), self._redis.pipeline() as pipeline:
            for host, gap in gaps:
                pipeline.pttl(key := self._turn(host))
                if gap:
                    pipeline.set(key, 1, nx=True, px=_milliseconds(gap))
            answers = iter(pipeline.execute())
        turns = []
        for _, gap in gaps:
            milliseconds_left = next(answers)
            is_free = next(answers) if gap else milliseconds_left <= 0
            # A reservation that ends just now is still someone else's turn.
            wait = 0 if is_free else max(milliseconds_left, 1) / 1000
            turns.append(Turn(wait, is_taken=bool(is_free)))
        return turns

    def hold(self, pauses: Sequence[tuple[str, float]]) -> None:
        with self._errors(), self._redis.pipeline() as pipeline:
            for host, seconds in pauses:
                key, length = self._turn(host), _milliseconds(seconds)
                pipeline.set(key, 1, nx=True, px=length).pexpire(key, length, gt=True)
            pipeline.execute()

    def reopen(self, hosts: Sequence[str]) -> None:
        if hosts:
            with self._errors():
                self._redis.delete(*map(self._turn, hosts))

    def ping(self) -> None:
        with self._errors():
            self._redis.ping()

    def close(self) -> None:
        self._redis.close()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (redis.RedisError, OperationalError) as error:
            raise BackendDownError(self.name, words_of(error)) from error

    def _turn(self, host: str) -> str:
        return f"{self._prefix}:host:{host}"

    def _stream(self, queue: QueueName, lane: str) -> str:
        return f"{self._prefix}:{queue}:{lane}"

    def _publish(self, queue: QueueName, lane: str) -> None:
        unread = self._unread(queue, lane)
        if unread > _WINDOW // 2:
            return
        # While messages are still being read, an old one may only be waiting its turn.
        published_before = 0 if unread else time.time() - OVERDUE_SECONDS
        with self._catalog.read() as db:
            if not unpublished_jobs(db, queue, _LANES[lane], published_before, 1):
                return
        job_ids = self._catalog.write_shared(
            take_unpublished, queue, _LANES[lane], published_before, _WINDOW - unread
        )
        if queue is QueueName.LEARN:
            for job_id in job_ids:
                self._send_to_miner(job_id)
            return
        with self._redis.pipeline(transaction=False) as pipeline:
            for job_id in job_ids:
                pipeline.xadd(self._stream(queue, lane), {"job": job_id})
            pipeline.execute()

    def _unread(self, queue: QueueName, lane: str) -> int:
        if queue is QueueName.LEARN:
            return int(self._redis.llen(f"{self._prefix}:{LEARN_QUEUE}"))
        stream = self._stream(queue, lane)
        try:
            pending = self._redis.xpending(stream, _GROUP)["pending"]
        except redis.ResponseError:
            self._create_group(stream)
            pending = 0
        return int(max(0, self._redis.xlen(stream) - pending))

    def _create_group(self, stream: str) -> None:
        try:
            self._redis.xgroup_create(stream, _GROUP, id="0", mkstream=True)
        except redis.ResponseError as error:
            if "BUSYGROUP" not in str(error):
                raise

    def _read(self, streams: list[str], worker: str, limit: int, wait: float) -> list[Any]:
        for stream in streams:
            # What a dead worker had read comes first; the catalog says whether it is still to do.
            left = self._redis.xautoclaim(
                stream, _GROUP, worker, _ABANDONED_MILLISECONDS, count=limit
            )
            if left[1]:
                return [(stream, left[1])]
            if messages := self._redis.xreadgroup(_GROUP, worker, {stream: ">"}, count=limit):
                return list(messages)
        both = dict.fromkeys(streams, ">")
        block = _milliseconds(wait)
        return list(self._redis.xreadgroup(_GROUP, worker, both, count=limit, block=block) or [])


def _milliseconds(seconds: float) -> int:
    return max(1, math.ceil(seconds * 1000))
