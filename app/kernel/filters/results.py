"""The outermost filter: a call's result or error goes to the task, which says what the model is told."""

from collections.abc import Awaitable, Callable

from semantic_kernel.filters import FunctionInvocationContext
from semantic_kernel.functions import FunctionResult

from app.kernel.task import MODE, ApprovedWrite, RecordedCall

RESULT = "result"


async def take_result(
    context: FunctionInvocationContext, next: Callable[[FunctionInvocationContext], Awaitable[None]]
) -> None:
    """The kernel would hand an exception's text to the model."""
    if isinstance(state := MODE.get(), ApprovedWrite):
        return await next(context)
    result, told = None, "The task has ended."
    try:
        await next(context)
        if context.result and isinstance(call := context.result.value, RecordedCall):
            result, told = call.result, await state.take(call)
    except Exception as error:
        state.fail(error)
    context.result = FunctionResult(function=context.function.metadata, value=told, metadata={RESULT: result})
