"""One run's allowance. Everything is counted before it is spent, with no `await` in between."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Hashable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field

from app.core.results import Usage
from app.core.roster import Limits


class LimitReached(Exception):
    def __init__(self, limit: str) -> None:
        super().__init__(limit)
        self.limit = limit


@dataclass
class Budget:
    limits: Limits
    tasks: int = 0
    steps: int = 0
    model_calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    _reserved: int = 0
    _seen: Counter[Hashable] = field(default_factory=Counter)
    _started: float = field(default_factory=time.monotonic)
    _timeouts: set[asyncio.Timeout] = field(default_factory=set)
    _set_ups: int = 0
    _paused_at: float = 0

    def start_task(self, identity: Hashable) -> None:
        self._admit("tasks", self.tasks, identity)
        self.tasks += 1

    def start_step(self, identity: Hashable) -> None:
        self._admit("steps", self.steps, identity)
        self.steps += 1

    def _admit(self, limit: str, used: int, identity: Hashable) -> None:
        if used >= getattr(self.limits, limit):
            raise LimitReached(limit)
        if self._seen[identity] >= self.limits.repeats:
            raise LimitReached("repeats")
        self._seen[identity] += 1

    @contextmanager
    def model_call(self, prompt_tokens: int, reply_tokens: int) -> Iterator[int]:
        """Reserve a call's tokens, so that calls made side by side cannot overspend. Yields the reply's cap."""
        left = self.limits.tokens - self.input_tokens - self.output_tokens - self._reserved - prompt_tokens
        if self.model_calls >= self.limits.model_calls:
            raise LimitReached("model_calls")
        if left < min(reply_tokens, 200):
            raise LimitReached("tokens")
        if self.limits.cost is not None and (self.cost or 0) >= self.limits.cost:
            raise LimitReached("cost")
        cap = min(reply_tokens, left)
        self.model_calls += 1
        self._reserved += prompt_tokens + cap
        try:
            yield cap
        finally:
            self._reserved -= prompt_tokens + cap

    def spend(self, usage: Usage) -> None:
        self.input_tokens += usage.input_tokens
        self.cached_tokens += usage.cached_tokens
        self.output_tokens += usage.output_tokens
        if usage.cost is not None:
            self.cost = (self.cost or 0) + usage.cost

    @asynccontextmanager
    async def in_time(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(None) as timeout:
                self._timeouts.add(timeout)
                try:
                    self._arm()
                    yield
                finally:
                    self._timeouts.remove(timeout)
        except TimeoutError:
            if timeout.expired():
                raise LimitReached("seconds") from None
            raise

    @contextmanager
    def setting_up(self) -> Iterator[None]:
        """Downloads and first-time seeding are not the request's doing, and stop its clock."""
        self._paused_at = self._paused_at if self._set_ups else time.monotonic()
        self._set_ups += 1
        self._arm()
        try:
            yield
        finally:
            self._set_ups -= 1
            self._started += 0 if self._set_ups else time.monotonic() - self._paused_at
            self._arm()

    def _arm(self) -> None:
        for timeout in (timeout for timeout in self._timeouts if not timeout.expired()):
            left = self.limits.seconds - self.seconds
            timeout.reschedule(None if self._set_ups else asyncio.get_running_loop().time() + left)

    @property
    def seconds(self) -> float:
        return (self._paused_at if self._set_ups else time.monotonic()) - self._started

    @property
    def usage(self) -> Usage:
        return Usage(
            model_calls=self.model_calls,
            input_tokens=self.input_tokens,
            cached_tokens=self.cached_tokens,
            output_tokens=self.output_tokens,
            seconds=round(self.seconds, 3),
            cost=None if self.cost is None else round(self.cost, 6),
        )
