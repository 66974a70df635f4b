"""A planner, its members and a writer. A mounted team is one more member of the team above it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from app.core.budget import LimitReached
from app.core.contracts import PREVIOUS, Ending, Plan, Report, Rest, Task
from app.core.roster import Roster
from app.core.turn import TURN, Turn
from app.kernel import group_chat
from app.kernel.chat_service import ChatService
from app.kernel.group_chat import Member
from app.kernel.specialist import Specialist
from app.team.answering.writer import Writer
from app.team.planning.planner import Planner
from app.team.running.agenda import RecordedAgenda
from app.team.running.assignment import Assignment, Coach, failure
from app.team.running.schedule import Inputs, Schedule
from plugins.base import Finding
from plugins.base.errors import ConserjeError


@dataclass(frozen=True)
class Followed:
    reports: list[Report]
    rest: Rest | None
    """What waits for an approval."""


@dataclass(frozen=True)
class Team:
    roster: Roster
    planner: Planner
    members: Mapping[str, Member]
    mounted: Mapping[str, "Team"]
    """The teams that sit behind the members that are not specialists."""
    judge: ChatService
    writer: Writer
    coach: Coach | None

    def specialist(self, full_name: str) -> Specialist | None:
        name, _, inner = full_name.partition(".")
        if name in self.mounted:
            return self.mounted[name].specialist(inner)
        return member if isinstance(member := self.members.get(name), Specialist) else None

    async def plan(self, turn: Turn, text: str) -> Plan:
        turn.tell("supervisor", "planning")
        async with turn.budget.in_time():
            return await self.planner.plan(turn, text)

    async def follow(
        self, turn: Turn, plan: Plan, parent: int, given: Mapping[str, tuple[Finding, ...]] | None = None
    ) -> Followed:
        """Run a plan to its end. `parent` is the blackboard entry that it comes from."""
        planned = turn.board.add("plan", self.planner.prefix + "supervisor", plan, [parent])
        schedule = Schedule(self.roster, turn, list(plan.tasks), given or {})
        agenda = RecordedAgenda(schedule, partial(self._assign, turn), self.planner.prefix, planned)
        reports = await group_chat.hold(self.members.values(), agenda) if plan.tasks else ()
        return Followed(list(reports), schedule.rest)

    async def _assign(self, turn: Turn, task: Task, inputs: Inputs, entry: int) -> Report:
        try:
            if task.condition:
                return await self._if_it_holds(turn, task, inputs, entry)
            if isinstance(member := self.members[task.specialist], Specialist):
                return await Assignment(member, self.judge, self.coach, turn, task, inputs, entry).run()
            return await self.mounted[task.specialist].take_on(task, inputs, entry)
        except Exception as error:
            ending, note = failure(error, turn)
            return Report(task=task, ending=ending, note=note)

    async def _if_it_holds(self, turn: Turn, task: Task, inputs: Inputs, entry: int) -> Report:
        premises = [finding for finding in inputs.inputs if finding not in inputs.unasked] or inputs.inputs
        async with turn.budget.in_time():
            condition = await self.writer.holds(turn, task.condition or "", premises)
        found = (condition.finding,) if condition.finding else ()
        if not condition.met:
            ending: Ending = "skipped" if condition.met is None else "unmet"
            return Report(task=task, ending=ending, findings=found, note=condition.reason)
        report = await self._assign(turn, task.model_copy(update={"condition": None}), inputs, entry)
        # The condition's finding must not pass for what a task failed to find.
        fruitful = report.ending in ("done", "question")
        return report.model_copy(update={"findings": (*found, *report.findings)}) if fruitful else report

    async def take_on(self, task: Task, inputs: Inputs, entry: int) -> Report:
        """Work as one specialist of another team, on its budget, and writing only what its plan allowed."""
        turn = TURN.get()
        plan = await self.plan(turn, task.goal)
        tasks = tuple(
            inner.model_copy(
                update={
                    "id": f"{task.id}/{inner.id}",
                    "needs": ("above", "shared", *(f"{task.id}/{need}" for need in inner.needs if need != PREVIOUS)),
                    "shares": ("shared", *(f"{task.id}/{need}" for need in _shared(inner, plan))),
                    "handles": inputs.handles,
                    "writes": tuple(tool for tool in inner.writes if tool in task.writes),
                    "after_approval": False,
                    "optional": inner.optional or task.optional,
                }
            )
            for inner in plan.tasks
        )
        above = tuple(finding for finding in inputs.inputs if finding not in inputs.shared)
        followed = await self.follow(turn, Plan(tasks=tasks), entry, {"above": above, "shared": inputs.shared})
        reports = followed.reports
        if opening := await self.opening(turn, plan, reports, (), task.goal):
            reports = [Report(task=task, ending="done", findings=tuple(opening)), *reports]
        if not reports or all(report.ending == "declined" for report in reports):
            return Report(task=task, ending="declined")
        return Report(task=task, ending="done", inner=tuple(reports))

    async def opening(
        self, turn: Turn, plan: Plan, reports: Sequence[Report], previous: Sequence[Finding], request: str
    ) -> list[Finding]:
        """What follows from the findings. They are shown whatever becomes of it."""
        asked = (report for report in reports if not report.task.optional)
        findings = [finding for report in asked for finding in report.findings if finding.status != "unknown"]
        if not findings and not previous:
            return []
        try:
            async with turn.budget.in_time():
                return await self.writer.answer(turn, findings, previous, request, asked=plan.conclude)
        except (ConserjeError, LimitReached) as error:
            turn.board.add("rejection", "supervisor", {"of": "writer", "reason": str(error)})
            return []


def _shared(task: Task, plan: Plan) -> tuple[str, ...]:
    asked = {other.id for other in plan.tasks if not other.optional}
    return tuple(need for need in task.needs if need in asked) if task.shares is None else task.shares
