"""The ways of reaching a server."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.server.lowlevel import Server
from mcp.shared.memory import MessageStream, create_client_server_memory_streams

from plugins.base import Caller
from plugins.mcp.config import local
from plugins.mcp.identity import Signer


@dataclass(frozen=True)
class Transport:
    open: Callable[[Caller | None], AbstractAsyncContextManager[MessageStream]]
    private: bool
    """Only Conserje can speak on it, so one session serves everybody and a caller's name needs no signature."""


def stdio(command: Sequence[str], folder: Path, env: Mapping[str, str], log: Path) -> Transport:
    program = sys.executable if command[0] == "python" else command[0]
    if Path(program).name != program:
        program = str(folder / program)
    parameters = StdioServerParameters(
        command=program, args=list(command[1:]), env=dict(env), cwd=folder, encoding_error_handler="replace"
    )

    @asynccontextmanager
    async def connect(_: Caller | None) -> AsyncIterator[MessageStream]:
        log.parent.mkdir(parents=True, exist_ok=True)
        with os.fdopen(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as errors:
            async with stdio_client(parameters, errors) as streams:
                yield streams

    return Transport(connect, private=True)


def http(url: str, signer: Signer | None, timeout: float) -> Transport:
    trust = httpx.create_ssl_context()

    @asynccontextmanager
    async def connect(caller: Caller | None) -> AsyncIterator[MessageStream]:
        headers = {"Authorization": f"Bearer {signer.sign(caller)}"} if signer else {}
        async with (
            httpx.AsyncClient(headers=headers, timeout=timeout, verify=trust, trust_env=not local(url)) as client,
            streamable_http_client(url, http_client=client) as (read, write, _),
        ):
            yield read, write

    return Transport(connect, private=False)


def in_process(server: Server[Any, Any]) -> Transport:
    """The same protocol without a second interpreter to start."""

    @asynccontextmanager
    async def connect(_: Caller | None) -> AsyncIterator[MessageStream]:
        async with create_client_server_memory_streams() as (ours, theirs):
            serving = asyncio.create_task(server.run(*theirs, server.create_initialization_options()))
            try:
                yield ours
            finally:
                serving.cancel()
                await asyncio.wait([serving])

    return Transport(connect, private=True)
