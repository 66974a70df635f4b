"""Every call, whoever starts it, lands on the blackboard and in the audit trail."""

import json
import re
import time
from collections.abc import Awaitable, Callable

from pydantic import JsonValue
from semantic_kernel.filters import FunctionInvocationContext
from semantic_kernel.functions import FunctionResult

from app.core.budget import LimitReached
from app.core.results import Proposal
from app.kernel.task import ARGUMENTS, MODE, ApprovedWrite, Fault, RecordedCall, Result, TaskContext
from plugins.base import DECLINE, REPORT, Denied, NotFound, State


async def record_call(
    context: FunctionInvocationContext, next: Callable[[FunctionInvocationContext], Awaitable[None]]
) -> None:
    if isinstance(mode := MODE.get(), ApprovedWrite):
        return await next(context)  # its records commit with the proposal's changes of state
    task, tool, arguments = mode.context, context.function.name, _parsed(context.arguments[ARGUMENTS])
    call = task.turn.board.add("tool_call", task.name, {"tool": tool, "arguments": arguments}, [task.entry])
    task.turn.tell(task.name, "checking" if tool == REPORT else tool, task.task.id)
    started = time.monotonic()
    try:
        await next(context)
    except BaseException as error:  # a read that is stopped has still reached its plugin
        _record(task, tool, arguments, error, call, started)
        raise
    if context.result and (result := context.result.value) is not None:
        recorded = RecordedCall(tool, result, _record(task, tool, arguments, result, call, started))
        context.result = FunctionResult(function=context.function.metadata, value=recorded)


def _record(
    task: TaskContext, tool: str, arguments: JsonValue, result: Result | BaseException, call: int, started: float
) -> int:
    decision = "refused" if isinstance(result, Fault | LimitReached) else "allowed"
    name = re.sub(r"(?<!^)(?=[A-Z])", "_", type(result).__name__).lower()
    outcome = "nothing" if isinstance(result, NotFound | Denied) else name  # as audit reports have it
    payload: State = {"decision": "held" if isinstance(result, Proposal) else decision, "outcome": outcome}
    if reason := getattr(result, "reason", None) or getattr(result, "limit", None):
        payload["reason"] = str(reason)
    seconds = round(time.monotonic() - started, 3)
    # A held call was audited when its proposal was stored.
    if tool not in (REPORT, DECLINE) and not isinstance(result, Proposal):
        task.audit(tool, decision, outcome, seconds=seconds, details={"arguments": arguments})
    return task.turn.board.add("tool_result", task.name, payload, [call], seconds=seconds)


def _parsed(arguments: str) -> JsonValue:
    try:
        parsed: JsonValue = json.loads(arguments, parse_constant=str)
    except (ValueError, RecursionError):
        return arguments
    return parsed if arguments.count("[") + arguments.count("{") < 100 else arguments
