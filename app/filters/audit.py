"""The outermost filter: every call, whoever starts it, lands on the blackboard and in the audit trail."""

import json
import re
import time
from collections.abc import Awaitable, Callable

from pydantic import JsonValue
from semantic_kernel.filters import FunctionInvocationContext
from semantic_kernel.functions import FunctionResult

from app.results import Proposal
from app.team.budget import LimitReached
from app.team.desk import ARGUMENTS, DESK, Desk, Fault, Result
from plugins.base import DECLINE, REPORT, State

RESULT = "result"


async def record_call(
    context: FunctionInvocationContext, next: Callable[[FunctionInvocationContext], Awaitable[None]]
) -> None:
    """The kernel would hand an exception's text to the model, so errors are kept on the desk instead."""
    if (desk := DESK.get(None)) is None:
        # An approved write. Its records commit with the proposal's changes of state.
        return await next(context)
    tool, arguments = context.function.name, _parsed(context.arguments[ARGUMENTS])
    entry = desk.turn.board.add("tool_call", desk.name, {"tool": tool, "arguments": arguments}, [desk.entry])
    desk.turn.tell(desk.name, "checking" if tool == REPORT else tool, desk.task.id)
    started, result, told = time.monotonic(), None, "The task has ended."
    try:
        await next(context)
        result = context.result.value if context.result else None
        if result is not None:
            told = await desk.absorb(result, tool, _record(desk, tool, arguments, result, entry, started))
    except Exception as error:
        desk.error = desk.error or error
        if result is None:
            _record(desk, tool, arguments, error, entry, started)
    context.result = FunctionResult(function=context.function.metadata, value=told, metadata={RESULT: result})


def _record(desk: Desk, tool: str, arguments: JsonValue, result: Result | Exception, call: int, started: float) -> int:
    decision = "refused" if isinstance(result, Fault | LimitReached) else "allowed"
    outcome = re.sub(r"(?<!^)(?=[A-Z])", "_", type(result).__name__).lower()
    payload: State = {"decision": "held" if isinstance(result, Proposal) else decision, "outcome": outcome}
    if reason := getattr(result, "reason", None) or getattr(result, "limit", None):
        payload["reason"] = str(reason)
    seconds = round(time.monotonic() - started, 3)
    # A held call was audited when its proposal was stored.
    if tool not in (REPORT, DECLINE) and not isinstance(result, Proposal):
        desk.audit(tool, decision, outcome, seconds=seconds, details={"arguments": arguments})
    desk.called += [] if isinstance(result, Fault) or outcome == "retry" else [tool]
    return desk.turn.board.add("tool_result", desk.name, payload, [call], seconds=seconds)


def _parsed(arguments: str) -> JsonValue:
    try:
        parsed: JsonValue = json.loads(arguments, parse_constant=str)
    except (ValueError, RecursionError):
        return arguments
    return parsed if arguments.count("[") + arguments.count("{") < 100 else arguments
