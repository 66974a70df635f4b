"""One turn from its plan to what is stored."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from app.models.chat import ContentFiltered
from app.results import Answer
from app.store.audit import Event
from app.store.memory import Memories
from app.store.runs import Runs
from app.team.answer import Composer
from app.team.assignment import failure
from app.team.budget import LimitReached
from app.team.contracts import Conversation, Plan, Report, Rest, Task
from app.team.supervisor import Team
from app.team.turn import TURN, Turn, bound
from app.tracing import agent_span
from plugins.base import Finding
from plugins.base.errors import TooLarge

KEPT_MESSAGES = 6
KEPT_CHARACTERS = 500


@dataclass(frozen=True)
class Runner:
    team: Team
    runs: Runs
    memories: Memories

    async def plan(self, turn: Turn) -> Plan:
        with bound(TURN, turn):
            return await self.team.plan(turn, turn.text)

    async def run(
        self, turn: Turn, plan: Plan | None = None, given: Mapping[str, tuple[Finding, ...]] | None = None
    ) -> Answer:
        """Plan, unless a plan is being continued, then work and store. A run that fails still leaves its trace."""
        with bound(TURN, turn), agent_span("supervisor", turn.run_id):
            try:
                composer, rest = await self._work(turn, plan, given)
                answer = composer.compose()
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
                conversation=_condensed(turn, composer.plan),
                rest=rest,
                referrals=composer.referrals,
            )
        return answer

    async def _work(
        self, turn: Turn, plan: Plan | None, given: Mapping[str, tuple[Finding, ...]] | None
    ) -> tuple[Composer, Rest | None]:
        team = self.team
        asked = turn.board.add("request", "employee", {"text": turn.text, "language": turn.language})
        try:
            plan = plan or await team.plan(turn, turn.text)
        except (LimitReached, ContentFiltered) as error:
            ending, note = failure(error, turn)
            task = Task(id="plan", specialist="supervisor", goal=turn.text, reason="Planning.")
            return Composer(turn, team.roster, Plan(), [Report(task=task, ending=ending, note=note)]), None
        if plan.reply == "remember":
            plan = await self._remembered(turn, plan)
        schedule = await team.follow(turn, plan, asked, given)
        reports = [*schedule.final, *await team.concluded(turn, plan, schedule)]
        endings = {report.ending for report in schedule.final if not report.task.optional}
        if (
            "failed" in endings
            and endings <= {"failed", "skipped"}
            and not any(r.findings or r.proposals for r in reports)
        ):
            raise turn.errors[0]
        return Composer(turn, team.roster, plan, reports, schedule.waiting), schedule.rest

    async def _remembered(self, turn: Turn, plan: Plan) -> Plan:
        try:
            await self.memories.prefer(turn.caller.id, turn.text)
        except TooLarge:
            if not plan.tasks:
                raise
            return plan.model_copy(update={"reply": None})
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


def _condensed(turn: Turn, plan: Plan) -> Conversation:
    """The last few messages, and each specialist's typed state: it never grows, and it takes no model call."""
    before = turn.conversation
    if (plan.topic or plan.reply) and all(task.optional for task in plan.tasks):
        # What is said of a sensitive matter goes into no later prompt, and small talk interrupts nothing.
        return before.model_copy(update={"language": turn.language})
    asker, asking, asked = turn.asking or (None, None, {})
    # A specialist that asked a question still needs the whole request when the reply comes.
    latest = turn.text if asking else turn.text[:KEPT_CHARACTERS]
    earlier = before.words if asking else [text[:KEPT_CHARACTERS] for text in before.words]
    planned = [task.specialist for task in plan.tasks]
    worked = sorted(turn.worked, key=lambda name: planned.index(name) if name in planned else len(planned))
    return Conversation(
        words=(*earlier, latest)[-KEPT_MESSAGES:],
        language=turn.language,
        last=tuple(dict.fromkeys(worked)) or before.last,
        asking=asking,
        asker=asker,
        afterwards=_afterwards(plan, asking) if asking else (),
        states=before.states | turn.states | ({asker: asked} if asker else {}),
    )


def _afterwards(plan: Plan, asking: Task) -> tuple[Task, ...]:
    later: dict[str, Task] = {}
    for task in plan.tasks:
        if task.needs and {*task.needs} <= {asking.id, *later}:
            later[task.id] = task
    return tuple(later.values())
