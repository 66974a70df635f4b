"""Whether an answer is the same for every employee, and so may be posted in a group."""

from collections.abc import Sequence

from app.assistant import Assistant
from app.core.contracts import Plan
from app.core.results import Answer, Entry
from plugins.base import Caller, Evidence

_ANYONE = Caller(id="", email="", name="", groups=frozenset())
_SMALL_TALK = ("greeting", "thanks", "farewell", "about", "vague")


def plans(trace: Sequence[Entry]) -> list[Plan]:
    return [Plan.model_validate(entry.payload) for entry in trace if entry.type == "plan" and entry.payload]


async def is_for_anyone(assistant: Assistant, caller: Caller, answer: Answer) -> bool:
    """Small talk, or verified findings of a run that read nothing but documents open to everyone.

    What was read counts, not only what was cited: a restricted document can shape an answer that does not name it.
    """
    trace = await assistant.archive.trace(caller, answer.run_id)
    planned = plans(trace)
    if not planned or answer.proposals or answer.escalations or any(plan.topic or plan.question for plan in planned):
        return False
    if not answer.specialists:
        return all(plan.reply in _SMALL_TALK for plan in planned)
    if answer.status != "answered" or not answer.findings:
        return False
    if not all(finding.status == "verified" and finding.citations for finding in answer.findings):
        return False
    return all([await _is_open(assistant, entry) for entry in trace if entry.type == "evidence"])


async def _is_open(assistant: Assistant, entry: Entry) -> bool:
    evidence = entry.payload and Evidence.model_validate(entry.payload)
    return bool(evidence and await assistant.archive.may_read(entry.author, _ANYONE, evidence))
