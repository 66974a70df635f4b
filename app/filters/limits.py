"""Limits on tool calls. Model calls and tokens are counted in the chat service, seconds around each task."""

from collections.abc import Awaitable, Callable

from semantic_kernel.filters import AutoFunctionInvocationContext, FunctionInvocationContext

from app.team.desk import ARGUMENTS, DESK
from plugins.base import DECLINE, REPORT


async def count_step(
    context: FunctionInvocationContext, next: Callable[[FunctionInvocationContext], Awaitable[None]]
) -> None:
    """Calls made side by side all start before any ends, so each is counted before its first `await`."""
    desk = DESK.get(None)
    if desk and context.function.name not in (REPORT, DECLINE):
        # A call that failed may be repeated until its retries run out.
        attempt = (desk.entry, desk.redraft, desk.faults + desk.retries)
        desk.turn.budget.start_step((attempt, context.function.name, context.arguments[ARGUMENTS]))
    await next(context)


async def stop_when_finished(
    context: AutoFunctionInvocationContext, next: Callable[[AutoFunctionInvocationContext], Awaitable[None]]
) -> None:
    """Only this kind of filter can end the model's loop."""
    await next(context)
    context.terminate = DESK.get().finished
