"""A server's tools, discovered and called in an employee's name, within a time limit."""

import asyncio
import hashlib
import json
import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import httpx
from mcp import McpError, types
from pydantic import ValidationError

from plugins.base import Attempt, Caller, Schema, State
from plugins.base.errors import Misconfigured, NoEffect, Refused, TooLarge, Unavailable
from plugins.mcp import identity
from plugins.mcp.config import DISCOVERY_SECONDS, TIMEOUT_SECONDS
from plugins.mcp.link import Link, Reply
from plugins.mcp.transports import Transport
from plugins.sdk import Citation
from plugins.text.phrases import Language

log = logging.getLogger("conserje.mcp")

MAX_PAGES = 50
MAX_RESULT_CHARACTERS = 1_000_000
MAX_MESSAGE_CHARACTERS = 300
UNCERTAIN = "internal"
"""The error code with which a server says that it does not know whether a write happened."""


class Unreached(Unavailable):
    """The request was never sent."""


@dataclass(frozen=True)
class Remote:
    """A tool as its server describes it. Whether the server says that it only reads is of no account."""

    name: str
    title: str
    description: str
    schema: Schema

    @property
    def version(self) -> str:
        return hashlib.sha256(json.dumps(self.schema, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Result:
    text: str
    data: dict[str, Any] | None = None
    failed: bool = False
    citations: tuple[Citation, ...] = ()

    @property
    def error(self) -> dict[str, Any]:
        error = (self.data or {}).get("error") if self.failed else None
        return error if isinstance(error, dict) else {}

    @property
    def message(self) -> str:
        return " ".join(self.text.split())[:MAX_MESSAGE_CHARACTERS]


class ToolHost(Protocol):
    """Where tools that are known by their JSON Schema run: on a server, or in a company's own class."""

    source: str
    name: str

    async def tools(self, names: Sequence[str]) -> tuple[Remote, ...]: ...

    async def read(self, tool: str, arguments: State, caller: Caller, language: Language) -> Result: ...

    async def write(self, tool: str, version: str, arguments: State, attempt: Attempt) -> Result: ...

    async def repeat(self, tool: str, arguments: State, attempt: Attempt) -> Result: ...


class Client:
    def __init__(
        self,
        source: str,
        transport: Transport,
        *,
        remedy: str,
        timeout: float = TIMEOUT_SECONDS,
        discovery: float = DISCOVERY_SECONDS,
    ) -> None:
        self.source, self.name = source, f"The {source}"
        self._transport, self._remedy, self._timeout, self._discovery = transport, remedy, timeout, discovery
        self._links: set[Link] = set()
        self._shared: Link | None = None
        self._tools: dict[str, Remote] = {}
        self._expires = 0.0

    async def tools(self, names: Sequence[str]) -> tuple[Remote, ...]:
        if time.monotonic() >= self._expires or not self._tools.keys() >= set(names):
            await self._discover()
        if missing := [name for name in names if name not in self._tools]:
            offered = ", ".join(sorted(self._tools)) or "none"
            raise Misconfigured(f"{self.name} has no tool called {missing[0]!r}. Its tools are: {offered}.")
        return tuple(self._tools[name] for name in names)

    async def read(self, tool: str, arguments: State, caller: Caller, language: Language) -> Result:
        return await self._call(tool, arguments, caller, {identity.LANGUAGE: language}, repeatable=True)

    async def write(self, tool: str, version: str, arguments: State, attempt: Attempt) -> Result:
        """Run an approved write, unless the tool has changed since it was proposed."""
        try:
            await self._discover()
        except Unavailable as error:
            raise NoEffect(f"Nothing was done. {error}") from error
        if tool not in self._tools or self._tools[tool].version != version:
            raise Refused(f"{self.name} has changed its {tool} tool since this was proposed. Ask again.")
        try:
            return await self.repeat(tool, arguments, attempt)
        except Unreached as error:
            raise NoEffect(f"Nothing was done. {error}") from error

    async def repeat(self, tool: str, arguments: State, attempt: Attempt) -> Result:
        """Send a write under its key. A server that honours keys answers a repeat with the first result."""
        meta = {identity.LANGUAGE: attempt.language, identity.KEY: attempt.key}
        result = await self._call(tool, arguments, attempt.caller, meta, repeatable=False)
        if result.error.get("code") == UNCERTAIN:
            raise Unavailable(f"{self.name} failed while it worked on the request. {self._remedy}")
        return result

    async def aclose(self) -> None:
        self._shared = None
        for link in self._links:
            link.close()
        if self._links:
            await asyncio.wait([link.task for link in self._links])

    async def _discover(self) -> None:
        tools: dict[str, Remote] = {}
        cursor = None
        for _ in range(MAX_PAGES):
            request = types.ListToolsRequest(params=types.PaginatedRequestParams(cursor=cursor))
            page = await self._send(request, types.ListToolsResult, None, repeatable=True)
            tools |= {t.name: Remote(t.name, t.title or "", t.description or "", t.inputSchema) for t in page.tools}
            if not (cursor := page.nextCursor):
                break
        self._tools, self._expires = tools, time.monotonic() + self._discovery

    async def _call(
        self, tool: str, arguments: State, caller: Caller, meta: Mapping[str, Any], *, repeatable: bool
    ) -> Result:
        if self._transport.private:
            meta = {**meta, identity.CALLER: caller.model_dump(mode="json")}
        params = types.CallToolRequestParams.model_validate({"name": tool, "arguments": arguments, "_meta": meta})
        reply = await self._send(types.CallToolRequest(params=params), types.CallToolResult, caller, repeatable)
        text = "\n".join(block.text for block in reply.content if isinstance(block, types.TextContent))
        if len(text) + len(json.dumps(reply.structuredContent)) > MAX_RESULT_CHARACTERS:
            raise TooLarge(f"{self.name} sent more than {MAX_RESULT_CHARACTERS:,} characters. Ask for less.")
        return Result(text, reply.structuredContent, reply.isError)

    async def _send(
        self, request: types.ClientRequestType, reply: type[Reply], caller: Caller | None, repeatable: bool
    ) -> Reply:
        reused, link, sent = self._shared is not None, self._link(caller), False
        try:
            async with asyncio.timeout(self._timeout):
                await link.ready()
                sent = True
                return await link.request(request, reply)
        except (TimeoutError, ConnectionError, McpError, ValidationError) as error:
            log.warning("%s failed", self.name, exc_info=error)
            if isinstance(error, OSError):
                self._retire(link)
            # A program that died while idle is started again.
            if not (repeatable and reused and isinstance(error, ConnectionError)):
                raise (Unavailable if sent else Unreached)(
                    f"{self.name} {self._cause(error)}. {self._remedy}"
                ) from error
        finally:
            if not self._transport.private:
                link.close()
        return await self._send(request, reply, caller, repeatable=False)

    def _link(self, caller: Caller | None) -> Link:
        if self._shared:
            return self._shared
        link = Link(self._transport.open(caller))
        self._links.add(link)
        link.task.add_done_callback(lambda _: self._links.discard(link))
        self._shared = link if self._transport.private else None
        return link

    def _retire(self, link: Link) -> None:
        """Later calls get a new session. Those under way on this one keep their time."""
        if self._shared is link:
            self._shared = None
            asyncio.get_running_loop().call_later(self._timeout, link.close)

    def _cause(self, error: Exception) -> str:
        if isinstance(error, TimeoutError):
            return f"did not answer within {self._timeout:g} seconds"
        if isinstance(status := error.__cause__, httpx.HTTPStatusError):
            refused = status.response.status_code in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN)
            return "refused Conserje's identity token" if refused else f"answered HTTP {status.response.status_code}"
        return "cannot be reached" if isinstance(error, ConnectionError) else "gave an answer that is not valid"
