"""Calling a company's class, within a time limit. What it raises is logged, and never shown to a model."""

import asyncio
import inspect
import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from plugins.base import Attempt, Caller, State
from plugins.base.errors import Misconfigured, Unavailable
from plugins.base.functions import functions_of
from plugins.mcp.client import Remote, Result
from plugins.python.signature import Signature, Undescribable
from plugins.sdk import Citation, Refusal
from plugins.text.phrases import Language

log = logging.getLogger("conserje.plugins")


class Host:
    def __init__(self, plugin: object, place: str, timeout: float) -> None:
        """`place` says where the team file names it."""
        self.source = type(plugin).__name__
        self.name, self._timeout = f"The {self.source} plugin", timeout
        self._functions = {function.name: function for function in functions_of(plugin)}
        self._place = place
        self._signatures: dict[str, Signature] = {}
        if not self._functions:
            raise Misconfigured(f"{place}: {self.source} has no method marked with @kernel_function.")

    def check(self, names: Sequence[str]) -> None:
        offered = ", ".join(self._functions)
        if not names:
            raise Misconfigured(f"{self._place}: list its functions under `tools`. {self.source} has: {offered}.")
        for name in names:
            if name not in self._functions:
                raise Misconfigured(f"{self._place}: {self.source} has no function {name!r}. It has: {offered}.")
            try:
                self._signatures[name] = Signature(self._functions[name])
            except Undescribable as error:
                raise Misconfigured(f"{self._place}: in {self.source}.{name}, {error}.") from error

    async def tools(self, names: Sequence[str]) -> tuple[Remote, ...]:
        return tuple(Remote(n, "", self._functions[n].description, self._signatures[n].schema) for n in names)

    async def read(self, tool: str, arguments: State, caller: Caller, language: Language) -> Result:
        return await self._call(tool, arguments, caller)

    async def write(self, tool: str, version: str, arguments: State, attempt: Attempt) -> Result:
        return await self._call(tool, arguments, attempt.caller)

    async def repeat(self, tool: str, arguments: State, attempt: Attempt) -> Result:
        raise Unavailable(f"{self.name} cannot say whether an interrupted call happened.")

    async def _call(self, tool: str, arguments: State, caller: Caller) -> Result:
        try:
            call = partial(self._functions[tool].method, **self._signatures[tool].arguments(arguments, caller))
        except ValidationError as error:
            return Result(error.errors()[0]["msg"].removeprefix("Value error, "), failed=True)
        try:
            async with asyncio.timeout(self._timeout) as limit:
                return _result(await _returned(call))
        except Refusal as refusal:
            return Result(str(refusal), failed=True)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            log.warning("%s.%s failed.", self.source, tool, exc_info=error)
            cause = f"took more than {self._timeout:g} s" if limit.expired() else f"failed ({type(error).__name__})"
            raise Unavailable(f"{self.name} {cause}. Try again later.") from error


async def _returned(call: Callable[[], Any]) -> Any:
    value = call() if inspect.iscoroutinefunction(call) else await _in_thread(call)
    # A decorator can hide that a method is async.
    if inspect.isasyncgen(value):
        return [item async for item in value]
    return await value if inspect.isawaitable(value) else value


async def _in_thread(call: Callable[[], Any]) -> Any:
    future: Future[Any] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                value = call()
                future.set_result(list(value) if inspect.isgenerator(value) else value)
            except BaseException as error:
                usual = isinstance(error, Exception) and not isinstance(error, StopIteration)
                future.set_exception(error if usual else RuntimeError(repr(error)))

    # A pool's thread that hangs would keep the process from ending.
    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


def _result(value: Any) -> Result:
    items = value if isinstance(value, list | tuple) else [value]
    if items and all(isinstance(item, Citation) for item in items):
        return Result(" ".join(item.quote for item in items), citations=tuple(items))
    if value is None or isinstance(value, str):
        return Result(value or "")
    plain = to_jsonable_python(value, serialize_unknown=True)
    return Result("", plain if isinstance(plain, dict) else {"result": plain})
