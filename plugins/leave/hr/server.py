"""The HR system as MCP tools: identity, one transaction a call, and each write exactly once."""

import hashlib
import inspect
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, get_type_hints

from mcp import types
from mcp.server.lowlevel import Server
from pydantic import ValidationError

from plugins.base import Caller, schema_of
from plugins.base.postgres import Pool
from plugins.leave.contract import Failure, Message
from plugins.leave.hr.access import Access, Refusal
from plugins.leave.hr.rules import Rules
from plugins.leave.hr.store import Store
from plugins.mcp import identity
from plugins.mcp.client import UNCERTAIN

log = logging.getLogger("conserje.hr")

MAX_KEY = 200


@dataclass(frozen=True)
class Operation:
    run: Callable[[Access, Any], Awaitable[Any]]
    writes: bool = False

    @property
    def arguments(self) -> type[Message]:
        model: type[Message] = next(iter(get_type_hints(self.run).values()))
        return model

    @property
    def tool(self) -> types.Tool:
        return types.Tool(
            name=self.run.__name__,
            description=inspect.getdoc(self.run),
            inputSchema=schema_of(self.arguments),
            annotations=types.ToolAnnotations(readOnlyHint=not self.writes, idempotentHint=True),
        )


_READS = Access.find_people, Access.leave_balance, Access.leave_status, Access.team_calendar, Access.check_leave
_WRITES = Access.request_leave, Access.cancel_leave, Access.decide_leave
OPERATIONS = {run.__name__: Operation(run, run in _WRITES) for run in (*_READS, *_WRITES)}


@dataclass(frozen=True)
class Office:
    pool: Pool
    rules: Rules
    clock: Callable[[], datetime]

    async def serve(self, name: str, values: dict[str, Any], caller: Caller | None, meta: dict[str, Any]) -> Message:
        if name not in OPERATIONS:
            raise Refusal("invalid", f"There is no tool called {name!r}.")
        operation = OPERATIONS[name]
        arguments = _parsed(operation.arguments, values)
        async with self.pool.acquire() as connection, connection.transaction():
            access = await self._desk(Store(connection), caller, meta)
            if operation.writes:
                return await _once(access, meta.get(identity.KEY), operation, arguments)
            result: Message = await operation.run(access, arguments)
            return result

    async def _desk(self, store: Store, caller: Caller | None, meta: dict[str, Any]) -> Access:
        if caller is None or (me := await store.member(caller.email)) is None or not me.active:
            raise Refusal("unknown_employee", "The HR system has no record of you. Ask HR to add you.")
        return Access(
            store=store,
            rules=self.rules,
            me=me,
            in_hr=self.rules.hr_group in (caller.groups or ()),
            today=self.clock().astimezone(caller.zone).date(),
            language="es" if meta.get(identity.LANGUAGE, caller.language) == "es" else "en",
        )


def build_server(office: Office) -> Server[Any, Any]:
    server: Server[Any, Any] = Server("conserje-hr")

    async def list_tools(_: types.ListToolsRequest | None) -> types.ServerResult:
        return types.ServerResult(types.ListToolsResult(tools=[operation.tool for operation in OPERATIONS.values()]))

    async def call_tool(request: types.CallToolRequest) -> types.ServerResult:
        params, http = request.params, server.request_context.request
        meta = params.meta.model_dump() if params.meta else {}
        try:
            # Over HTTP only the verified token counts, whatever the message says.
            caller = _named(meta) if http is None else http.scope["caller"]
            return _reply(await office.serve(params.name, params.arguments or {}, caller, meta))
        except Refusal as refusal:
            return _reply(refusal.failure)
        except Exception:
            log.exception("%s failed", params.name)
            return _reply(Failure(code=UNCERTAIN, message="The HR server failed. Its log has the details."))

    server.request_handlers |= {types.ListToolsRequest: list_tools, types.CallToolRequest: call_tool}
    return server


async def _once(access: Access, key: object, operation: Operation, arguments: Message) -> Message:
    if not (isinstance(key, str) and key.isprintable() and 0 < len(key) <= MAX_KEY):
        raise Refusal("invalid", f"A write needs an idempotency key in _meta[{identity.KEY!r}].")
    store, actor = access.store, access.me.email
    digest = hashlib.sha256(f"{operation.run.__name__} {arguments.model_dump_json()}".encode()).hexdigest()
    await store.lock(f"key {actor} {key}")
    if earlier := await store.written(actor, key):
        if earlier[0] != digest or (request := await store.request(earlier[1])) is None:
            raise Refusal("invalid", "That idempotency key was used for another write.")
        return request
    result = await operation.run(access, arguments)
    await store.record(actor, key, digest, result.id)
    written: Message = result
    return written


def _named(meta: dict[str, Any]) -> Caller | None:
    return Caller.model_validate(meta[identity.CALLER]) if identity.CALLER in meta else None


def _parsed(model: type[Message], values: dict[str, Any]) -> Message:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise Refusal("invalid", f"{'.'.join(map(str, first['loc'])) or 'The arguments'}: {first['msg']}.") from error


def _reply(message: Message) -> types.ServerResult:
    data = message.model_dump(mode="json")
    text = message.message if isinstance(message, Failure) else message.model_dump_json()
    failed = isinstance(message, Failure)
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=text)]
    result = types.CallToolResult(
        content=content, structuredContent={"error": data} if failed else data, isError=failed
    )
    return types.ServerResult(result)
