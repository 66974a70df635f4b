"""A replica's share of the work: jobs from PgQueuer, and periodic duties.

All of it hangs on one connection. Its advisory locks end with it, so a job that PgQueuer hands out again is run only
once its first worker is really gone.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from pgqueuer.core.qm import QueueManager
from pgqueuer.domain.errors import RetryRequested
from pgqueuer.domain.models import Job as Picked
from pgqueuer.ports.driver import Driver

from app.core.failures import explain
from app.jobs.handling import Again, Handling
from app.jobs.queue import Jobs
from app.jobs.signals import TOPIC, pause
from app.jobs.tables import SETTINGS, queries

log = logging.getLogger("conserje")

HEARTBEAT_SECONDS = 10
"""A job whose worker has been silent for this long is handed to another."""
RECONNECT_SECONDS = 1
MAX_BACKOFF_SECONDS = 300
MAX_BATCH = 10
PULSE_SECONDS = 0.01
MAX_PULSES = 20


@dataclass(frozen=True)
class Duty:
    seconds: float
    name: str
    work: Callable[[], Awaitable[object]]


@dataclass
class Worker:
    jobs: Jobs
    concurrency: int
    duties: list[Duty] = field(default_factory=list)
    heartbeat_seconds: float = HEARTBEAT_SECONDS
    draining: asyncio.Event = field(default_factory=asyncio.Event)
    stopped: bool = False
    _shift: "_Shift | None" = None

    async def run(self) -> None:
        """Work until drained, connecting again whenever the database has gone away."""
        try:
            while not self.draining.is_set():
                try:
                    await self._work_shift()
                except Exception as error:
                    log.warning("The queue is out of reach: %s", explain(error))
                await pause(self.draining, RECONNECT_SECONDS)
        finally:
            self.stopped = True

    def drain(self, seconds: float) -> None:
        """Take nothing new. What has not ended within this time goes back on the queue."""
        self.draining.set()
        if shift := self._shift:
            shift.manager.shutdown.set()
            asyncio.get_running_loop().call_later(seconds, shift.interrupt)

    async def _work_shift(self) -> None:
        async with self.jobs.ledger.pool.acquire() as connection:
            shift = self._shift = _Shift(self, QueueManager(queries(connection), SETTINGS.channel))
            connection.add_termination_listener(lambda _: shift.interrupt())
            try:
                if not self.draining.is_set():
                    await shift.run()
            finally:
                self._shift = None
                with suppress(Exception):  # it may have gone already
                    connection.terminate()


@dataclass
class _Shift:
    """The life of one connection."""

    worker: Worker
    manager: QueueManager
    _tasks: set[asyncio.Task[Any]] = field(default_factory=set)
    _held: set[str] = field(default_factory=set)
    _entry: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def _driver(self) -> Driver:
        return self.manager.queries.driver

    async def run(self) -> None:
        worker = self.worker
        await self._driver.add_listener(TOPIC, worker.jobs.signals.receive)
        for channel in worker.jobs.channels:
            self.manager.entrypoint(channel, accepts_context=False)(self._pick)
        duties = [self._start(self._repeat(duty)) for duty in worker.duties]
        try:
            await self.manager.run(
                dequeue_timeout=timedelta(seconds=worker.heartbeat_seconds / 5),
                batch_size=min(worker.concurrency // 2, MAX_BATCH),
                max_concurrent_tasks=worker.concurrency,
                shutdown_on_listener_failure=True,
                heartbeat_timeout=timedelta(seconds=worker.heartbeat_seconds),
                log_aggregation_interval=timedelta(0),
            )
        finally:
            self.manager.shutdown.set()
            await asyncio.gather(*duties, return_exceptions=True)

    def interrupt(self) -> None:
        self.manager.shutdown.set()
        for task in self._tasks:
            task.cancel()

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

    async def _pick(self, picked: Picked) -> None:
        """PgQueuer drops a job that fails or is cancelled, so every such ending becomes a retry."""
        job_id = (picked.payload or b"").decode()
        try:
            await self._take_turn()
            async with self._alone(f"job {job_id}") as alone:
                if not alone:
                    raise Again(1)
                if self.manager.shutdown.is_set():  # it was picked just as the shift ended
                    raise Again(0)
                await asyncio.wait([task := self._start(Handling.of(self.worker.jobs, job_id))])
                if task.cancelled():
                    raise Again(0)
                task.result()
        except Again as again:
            raise RetryRequested(_backoff(again.attempts)) from None
        except Exception as error:
            log.warning("Job %s will be tried again: %s", job_id, explain(error))
            raise RetryRequested(_backoff(picked.attempts + 1)) from None

    async def _take_turn(self) -> None:
        """Start jobs one by one, when a timer fires on time.

        On a processor that is already full, one more job would finish nothing sooner and delay every acknowledgement.
        """
        async with self._entry:
            for _ in range(MAX_PULSES):
                began = time.monotonic()
                if await pause(self.manager.shutdown, PULSE_SECONDS) or time.monotonic() - began < 2 * PULSE_SECONDS:
                    return

    async def _repeat(self, duty: Duty) -> None:
        while not self.manager.shutdown.is_set():
            try:
                async with self._alone(f"duty {duty.name}") as alone:
                    if alone:
                        await duty.work()
            except Exception as error:
                log.warning("The duty %r failed: %s", duty.name, explain(error))
            await pause(self.manager.shutdown, duty.seconds)

    @asynccontextmanager
    async def _alone(self, name: str) -> AsyncIterator[bool]:
        """Whether nobody else, on any replica, is doing this."""
        if name in self._held:  # PostgreSQL would grant this connection its own lock again
            yield False
            return
        self._held.add(name)
        try:
            (lock,) = await self._driver.fetch("SELECT pg_try_advisory_lock(hashtextextended($1, 0)) AS got", name)
            try:
                yield bool(lock["got"])
            finally:
                if lock["got"]:
                    await self._driver.execute("SELECT pg_advisory_unlock(hashtextextended($1, 0))", name)
        finally:
            self._held.discard(name)


def _backoff(attempts: int) -> timedelta:
    return timedelta(seconds=min(2 ** min(attempts, 10) // 2, MAX_BACKOFF_SECONDS))
