"""The background process of one home. It owns PostgreSQL and the model servers.

A command connects, sends one line of JSON and reads one back. The open connection is its lease: the process stays
while there is any, and writes one more line if it leaves on purpose. `lease.py` is the other side.
"""

import asyncio
import json
import logging
import os
import secrets
import signal
import socket
import sys
import time
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any

from app.core.failures import explain
from app.local.cluster import Cluster
from app.local.lease import FAREWELL, LOCK_FILE
from app.local.servers import Servers

WATCH_SECONDS = 1.0
GREETING_SECONDS = 10
CHAT_ROLE = "chat"
CHAT_PATIENCE = 24
"""A loaded chat model waits this many times longer: each prompt that it holds took half a minute to read."""

log = logging.getLogger("conserje")


class Daemon:
    def __init__(self, home: Path, lock: int, key: str, idle_seconds: float) -> None:
        self._home, self._lock, self._key, self._idle_seconds = home, lock, key, idle_seconds
        self._cluster, self._servers = Cluster(home), Servers(home)
        self._programs: Path | None = None
        self._database_turn = asyncio.Lock()
        self._leases: set[asyncio.StreamWriter] = set()
        self._last_used = time.monotonic()
        self._leaving = asyncio.Event()

    async def run(self, listener: socket.socket) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, self._leaving.set)
        server = await asyncio.start_server(self._attend, sock=listener)
        try:
            await self._watch()
        finally:
            self._leaving.set()
            server.close()
            await self._leave()

    async def _watch(self) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._leaving.wait(), WATCH_SECONDS)
            idle = 0 if self._leases else time.monotonic() - self._last_used
            limit = self._idle_seconds * (CHAT_PATIENCE if CHAT_ROLE in self._servers.roles else 1)
            if self._leaving.is_set() or idle > limit or not self._at_home():
                return
            if self._programs and self._leases:
                try:
                    await self._database(self._programs)
                except Exception as error:
                    log.warning("%s", explain(error))

    def _at_home(self) -> bool:
        """False once the home is deleted, even if another has taken its path."""
        try:
            return os.path.samestat(os.fstat(self._lock), (self._home / LOCK_FILE).stat())
        except OSError:
            return False

    async def _leave(self) -> None:
        for lease in self._leases:
            lease.write(FAREWELL)
        await self._servers.stop()
        async with self._database_turn:
            await asyncio.to_thread(self._cluster.stop)

    async def _database(self, programs: Path) -> str:
        async with self._database_turn:
            if self._leaving.is_set() or not self._at_home():
                raise ConnectionAbortedError
            url = await asyncio.to_thread(self._cluster.start, programs, create=self._programs is None)
            self._programs = programs
            return url

    async def _attend(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(OSError, ValueError, KeyError, TypeError):
                request = json.loads(await asyncio.wait_for(reader.readline(), GREETING_SECONDS))
                if secrets.compare_digest(request["key"], self._key) and not self._leaving.is_set():
                    await self._lend(request, reader, writer)
        finally:
            writer.close()

    async def _lend(self, request: dict[str, Any], reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._leases.add(writer)
        try:
            async with AsyncExitStack() as held:
                writer.write(json.dumps(await self._answer(request, held)).encode() + b"\n")
                await reader.read(1)
        finally:
            self._leases.discard(writer)
            self._last_used = time.monotonic()

    async def _answer(self, request: dict[str, Any], held: AsyncExitStack) -> dict[str, Any]:
        try:
            if "database" in request:
                return {"url": await self._database(Path(request["database"]))}
            if "model" in request:
                return await held.enter_async_context(self._servers.use(request["model"]))
        except Exception as error:
            failure = explain(error)
            return {"error": {"code": failure.code, "message": str(failure)}}
        if "stop" in request:
            self._leaving.set()
        return {}


async def main(home: str, lock: str, listener: str, idle_seconds: str) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    # No key comes if the command that started this process could not publish its address.
    if key := sys.stdin.readline().strip():
        await Daemon(Path(home), int(lock), key, float(idle_seconds)).run(socket.socket(fileno=int(listener)))
    os._exit(0)  # At once: the lock is released only when this process is gone.


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
