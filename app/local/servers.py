"""The model servers of one background process."""

import asyncio
import json
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from typing import Any

from app.local.files import open_log
from app.local.processes import failure, logged_since, python

HEALTH_SECONDS = 5
LOAD_SECONDS = 600


class Server:
    def __init__(self, order: dict[str, Any], log: Path) -> None:
        self.order, self.users = order, 0
        self._log, self._key, self._url = log, secrets.token_urlsafe(32), ""
        self._process: asyncio.subprocess.Process | None = None
        self._starting = asyncio.Lock()

    async def address(self) -> dict[str, str]:
        async with self._starting:
            if not await self._listening():
                await self.stop()
                await self._start()
        return {"url": self._url, "key": self._key}

    @property
    def loaded(self) -> bool:
        return bool(self._url and self._process and self._process.returncode is None)

    async def _listening(self) -> bool:
        """A client can learn of a crash before this process does, so the server itself is asked."""
        if not self.loaded:
            return False
        try:
            reader, writer = await asyncio.open_connection("127.0.0.1", int(self._url.rpartition(":")[2]))
            with closing(writer):
                # A process that is dying still accepts connections, and only a live one replies.
                writer.write(b"GET /health HTTP/1.0\r\n\r\n")
                return bool(await asyncio.wait_for(reader.read(1), HEALTH_SECONDS))
        except TimeoutError:
            return True  # busy
        except OSError:
            return False

    async def _start(self) -> None:
        pipe = asyncio.subprocess.PIPE
        with open_log(self._log) as log:
            offset = log.tell()
            process = await asyncio.create_subprocess_exec(
                *python("app.local.llama"), stdin=pipe, stdout=pipe, stderr=log
            )
        self._process = process
        assert process.stdin and process.stdout
        process.stdin.write(json.dumps(self.order | {"key": self._key}).encode() + b"\n")
        with suppress(TimeoutError):
            self._url = (await asyncio.wait_for(process.stdout.readline(), LOAD_SECONDS)).decode().strip()
        if not self._url:
            await self.stop()
            remedy = "Check the free memory and CONSERJE_MODEL. A damaged download is fetched again once deleted."
            raise failure(f"Cannot load {self.order['path']}", logged_since(self._log, offset), remedy)

    async def stop(self) -> None:
        self._url = ""
        if process := self._process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()


class Servers:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._servers: list[Server] = []

    @asynccontextmanager
    async def use(self, order: dict[str, Any]) -> AsyncIterator[dict[str, str]]:
        """A server for exactly this order. Others in its role make room, unless a command is using them."""
        server = next((server for server in self._servers if server.order == order), None)
        if server is None:
            self._servers.append(server := Server(order, self._home / f"{order['role']}.log"))
        server.users += 1
        try:
            await self.unload({order["role"]})
            yield await server.address()
        finally:
            server.users -= 1

    @property
    def roles(self) -> set[str]:
        return {server.order["role"] for server in self._servers if server.loaded}

    async def unload(self, roles: set[str]) -> None:
        """Stop the servers in these roles that no command is using."""
        for server in list(self._servers):
            if server.order["role"] in roles and not server.users and server in self._servers:
                self._servers.remove(server)
                await server.stop()

    async def stop(self) -> None:
        await asyncio.gather(*(server.stop() for server in self._servers))
