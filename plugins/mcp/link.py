"""One MCP session that any task may use, and abandon.

The SDK's contexts must be entered and left by one task, so a task of its own holds them.
"""

import asyncio
from collections.abc import Coroutine
from contextlib import AbstractAsyncContextManager
from typing import Any, TypeVar

import anyio
from mcp import ClientSession, McpError, types
from mcp.shared.memory import MessageStream
from pydantic import BaseModel

T = TypeVar("T")
Reply = TypeVar("Reply", bound=BaseModel)


class Link:
    def __init__(self, streams: AbstractAsyncContextManager[MessageStream]) -> None:
        self._session: ClientSession
        self._ready = asyncio.Event()
        self._scope = anyio.CancelScope()
        self._failure: BaseException | None = None
        self.task = asyncio.create_task(self._hold(streams))

    async def ready(self) -> None:
        await self._while_open(self._ready.wait())

    async def request(self, request: types.ClientRequestType, reply: type[Reply]) -> Reply:
        """Raises `ConnectionError` when the session is lost, and `McpError` when the server objects."""
        try:
            return await self._while_open(self._session.send_request(types.ClientRequest(request), reply))
        except (anyio.ClosedResourceError, anyio.BrokenResourceError) as error:
            raise ConnectionError from error
        except McpError as error:
            if error.error.code == types.CONNECTION_CLOSED:
                raise ConnectionError from error
            raise

    def close(self) -> None:
        """Start closing. `task` ends when that is done."""
        self._scope.cancel()

    async def _hold(self, streams: AbstractAsyncContextManager[MessageStream]) -> None:
        try:
            async with streams as (read, write), ClientSession(read, write) as self._session:
                with self._scope:
                    await self._session.initialize()
                    self._ready.set()
                    await anyio.sleep_forever()
        except Exception as error:
            self._failure = error
            while isinstance(self._failure, BaseExceptionGroup):
                self._failure = self._failure.exceptions[0]

    async def _while_open(self, work: Coroutine[Any, Any, T]) -> T:
        working = asyncio.create_task(work)
        try:
            await asyncio.wait([working, self.task], return_when=asyncio.FIRST_COMPLETED)
            if working.done():
                return working.result()
            raise ConnectionError from self._failure
        finally:
            working.cancel()
