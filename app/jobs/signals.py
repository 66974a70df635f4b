"""Word that a job has changed, from whichever replica changed it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

TOPIC = "conserje_jobs"
STOP = "stop "
"""Put before a job's id, it asks whoever is running that job to stop."""


@dataclass
class Signals:
    """Signals are lost while the listening connection is down, so whoever waits for one also polls."""

    _waiting: dict[str, set[asyncio.Event]] = field(default_factory=dict)

    @contextmanager
    def expecting(self, signal: str) -> Iterator[asyncio.Event]:
        event = asyncio.Event()
        self._waiting.setdefault(signal, set()).add(event)
        try:
            yield event
        finally:
            self._waiting[signal].discard(event)
            if not self._waiting[signal]:
                del self._waiting[signal]

    def receive(self, signal: str | bytes | bytearray) -> None:
        for event in self._waiting.get(str(signal), ()):
            event.set()


async def pause(event: asyncio.Event, seconds: float) -> bool:
    """Wait for the event, but no longer than this. True if it came."""
    try:
        async with asyncio.timeout(seconds):
            return await event.wait()
    except TimeoutError:
        return False
