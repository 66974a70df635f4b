"""Bringing back what an earlier answer showed. Access is checked again each time."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from app.core.contracts import PREVIOUS, Plan
from app.core.results import Entry
from app.core.turn import Turn
from plugins.base import Caller, Evidence, Finding
from plugins.base.errors import NotFound


class Gone(Exception):
    """A source of that answer has been deleted, or the employee may no longer read it."""


@dataclass(frozen=True)
class Recall:
    trace: Callable[[Caller, str], Awaitable[list[Entry]]]
    """A run of the caller's own, with no payload in whatever they may no longer see."""

    async def checked(self, turn: Turn, plan: Plan) -> Plan:
        """The plan without the handles that have lapsed. A write cannot do without them."""
        question = turn.conversation.question
        if question and (question.inputs or question.handles) and any(task.replies for task in plan.tasks):
            await self._entries(turn, question.run_id)
        shown = dict(turn.conversation.shown)
        for kind in {handle.kind for task in plan.tasks for handle in task.handles} & shown.keys():
            try:
                await self._entries(turn, shown[kind].run_id)
            except Gone:
                del shown[kind]
        turn.conversation = turn.conversation.model_copy(update={"shown": shown})
        tasks = []
        for task in plan.tasks:
            kept = tuple(handle for handle in task.handles if handle.kind in shown)
            if task.writes and kept != task.handles:
                raise Gone
            tasks.append(task.model_copy(update={"handles": kept}))
        return plan.model_copy(update={"tasks": tuple(tasks)})

    async def previous(self, turn: Turn, plan: Plan) -> tuple[Finding, ...]:
        """The last answer's findings, if the plan uses them."""
        answered = turn.conversation.answered
        used = plan.recalls or any(PREVIOUS in task.needs for task in plan.tasks)
        return await self._findings(turn, answered) if answered and used else ()

    async def _entries(self, turn: Turn, run_id: str) -> list[Entry]:
        try:
            entries = await self.trace(turn.caller, run_id)
        except NotFound as error:
            raise Gone from error
        if not entries or any(entry.payload is None for entry in entries):
            raise Gone
        return entries

    async def _findings(self, turn: Turn, run_id: str) -> tuple[Finding, ...]:
        """Their evidence joins this run, which is then withheld whenever that one would be."""
        entries = await self._entries(turn, run_id)
        stated = [entries[n - 1] for entry in entries if entry.type == "answer" for n in entry.parents]
        findings = [Finding.model_validate(entry.payload) for entry in stated if entry.type == "finding"]
        cited = {key for finding in findings for key in finding.evidence}
        parent = turn.board.add("recall", "supervisor", {"run": run_id}, [1])
        for entry in entries:
            if entry.type == "evidence" and (evidence := Evidence.model_validate(entry.payload)).id in cited:
                turn.board.add_evidence(evidence, turn.caller.id, entry.author, parent)
        for finding in findings:
            turn.board.add("finding", "supervisor", finding, turn.board.numbers(finding.evidence), key=finding.id)
        return tuple(finding for finding in findings if finding.status != "unknown")
