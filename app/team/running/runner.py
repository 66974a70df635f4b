"""One turn from its plan to what is stored."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from app.core.budget import LimitReached
from app.core.contracts import PREVIOUS, Plan, Report, Rest, Task
from app.core.records import Event
from app.core.results import Answer
from app.core.turn import TURN, Turn, bound
from app.models.chat import ContentFiltered
from app.store.memory import Memories
from app.store.runs import Runs
from app.team.answering.composer import Composer
from app.team.answering.unanswered import Aftermath
from app.team.running.assignment import failure
from app.team.running.conversation import condensed
from app.team.running.recall import Gone, Recall
from app.team.running.team import Team
from app.telemetry.tracing import agent_span
from plugins.base import Caller, Employee, Finding
from plugins.base.errors import TooLarge


@dataclass(frozen=True)
class Runner:
    team: Team
    runs: Runs
    memories: Memories
    recall: Recall
    employee: Callable[[Caller], Awaitable[Employee]]
    shares_gaps: bool = False

    async def plan(self, turn: Turn) -> Plan:
        with bound(TURN, turn):
            await self._introduce(turn)
            return await self.team.plan(turn, turn.text)

    async def run(
        self, turn: Turn, plan: Plan | None = None, given: Mapping[str, tuple[Finding, ...]] | None = None
    ) -> Answer:
        """Plan, unless a plan is being continued, then work and store. A run that fails still leaves its trace."""
        with bound(TURN, turn), agent_span("supervisor", turn.run_id):
            try:
                composer, rest = await self._work(turn, plan, given)
                aftermath = Aftermath(turn, self.team.roster, composer.plan, composer.reports)
                answer, question = aftermath.added_to(composer.compose(), shares=self.shares_gaps)
            except BaseException as error:
                outcome = "stopped" if isinstance(error, asyncio.CancelledError) else "failed"
                await self.runs.finish(turn.run_id, turn.board.entries, _events(turn, outcome), tokens=_tokens(turn))
                raise
            stated = (statement.entry for statement in answer.findings if statement.entry)
            parents = [1, *stated, *turn.board.numbers(turn.proposals)]
            turn.board.add("answer", "supervisor", {"status": answer.status, "answer": answer.answer}, parents)
            limit = next((report.note for report in composer.reports if report.ending == "limit"), None)
            await self.runs.finish(
                turn.run_id,
                turn.board.entries,
                _events(turn, "limit" if limit else answer.status, limit),
                tokens=_tokens(turn),
                answer=answer,
                conversation=condensed(turn, composer.plan, composer.reports, composer.handles, bool(answer.findings)),
                rest=rest,
                referrals=composer.referrals,
                question=question,
            )
        return answer

    async def _work(
        self, turn: Turn, plan: Plan | None, given: Mapping[str, tuple[Finding, ...]] | None
    ) -> tuple[Composer, Rest | None]:
        team = self.team
        asked = turn.board.add("request", "employee", {"text": turn.text, "language": turn.language})
        await self._introduce(turn)
        try:
            plan = plan or await team.plan(turn, turn.text)
            turn.language = plan.language or turn.language
            plan = await self.recall.checked(turn, plan)
            previous = await self.recall.previous(turn, plan)
            general = await self._general(turn) if plan.general else None
        except Gone:
            return Composer(turn, team.roster, Plan(reply="gone"), []), None
        except (LimitReached, ContentFiltered) as error:
            ending, note = failure(error, turn)
            task = Task(id="plan", specialist="supervisor", goal=turn.text, reason="Planning.")
            return Composer(turn, team.roster, Plan(), [Report(task=task, ending=ending, note=note)]), None
        plan = await self._remembered(turn, plan)
        followed = await team.follow(turn, plan, asked, {PREVIOUS: previous, **(given or {})})
        reports, waiting = followed.reports, list(followed.rest.tasks) if followed.rest else []
        endings = {report.ending for report in reports if not report.task.optional}
        if (
            "failed" in endings
            and endings <= {"failed", "skipped"}
            and not any(r.findings or r.proposals for r in reports)
        ):
            raise turn.errors[0]
        opening = await team.opening(turn, plan, reports, previous if plan.recalls else (), turn.text)
        if plan.recalls and not reports:
            # What cannot be put another way is at least not lost.
            opening = opening or list(previous)
        if plan.general and not general:
            plan = plan.model_copy(update={"reply": "outside"})
        composer = Composer(turn, team.roster, plan, reports, waiting, opening=opening, general=general)
        return composer, followed.rest

    async def _introduce(self, turn: Turn) -> None:
        with turn.budget.setting_up():
            turn.employee = await self.employee(turn.caller)

    async def _general(self, turn: Turn) -> str | None:
        async with turn.budget.in_time():
            return await self.team.writer.general(turn, turn.text)

    async def _remembered(self, turn: Turn, plan: Plan) -> Plan:
        for memory_id in plan.forget:
            await self.memories.erase(turn.caller.id, memory_id)
        try:
            if plan.preference:
                await self.memories.prefer(turn.caller.id, plan.preference)
        except TooLarge:
            if not plan.tasks:
                raise
            return plan.model_copy(update={"reply": "cannot_remember"})
        return plan


def _tokens(turn: Turn) -> int:
    return turn.budget.input_tokens + turn.budget.output_tokens


def _events(turn: Turn, outcome: str, limit: str | None = None) -> list[Event]:
    usage = turn.budget.usage
    run = Event(
        event="run",
        user=turn.caller.id,
        run=turn.run_id,
        outcome=outcome,
        limit=limit,
        seconds=usage.seconds,
        tokens=_tokens(turn),
        cost=usage.cost,
        details={"email": turn.caller.email},
    )
    return [*turn.audit, run]
