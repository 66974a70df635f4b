"""Limits on tool calls. Model calls and tokens are counted in the chat service, seconds around each task."""

from collections.abc import Awaitable, Callable

from semantic_kernel.filters import AutoFunctionInvocationContext, FunctionInvocationContext

from app.kernel.task import ARGUMENTS, MODE, TaskState, current_task
from plugins.base import DECLINE, REPORT


async def count_step(
    context: FunctionInvocationContext, next: Callable[[FunctionInvocationContext], Awaitable[None]]
) -> None:
    """Calls made side by side all start before any ends, so each is counted before its first `await`."""
    progress = MODE.get()
    if isinstance(progress, TaskState) and context.function.name not in (REPORT, DECLINE):
        # A call that failed may be repeated until its retries run out.
        attempt = (progress.context.entry, progress.context.redraft, progress.faults + progress.retries)
        progress.context.turn.budget.start_step((attempt, context.function.name, context.arguments[ARGUMENTS]))
    await next(context)


async def stop_when_finished(
    context: AutoFunctionInvocationContext, next: Callable[[AutoFunctionInvocationContext], Awaitable[None]]
) -> None:
    """Only this kind of filter can end the model's loop."""
    await next(context)
    context.terminate = current_task().finished
