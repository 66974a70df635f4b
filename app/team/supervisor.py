"""The supervisor: a group chat whose manager follows a plan. A mounted team is one more member of it."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, cast

from pydantic import InstanceOf
from semantic_kernel.agents import BooleanResult, GroupChatManager, GroupChatOrchestration, MessageResult, StringResult
from semantic_kernel.agents.runtime import InProcessRuntime
from semantic_kernel.contents import AuthorRole, ChatHistory, ChatMessageContent

from app.models.service import ChatService
from app.team.answering.writer import Writer
from app.team.assignment import Assignment, Coach, failure
from app.team.budget import LimitReached
from app.team.contracts import PREVIOUS, Ending, Plan, Report, Task
from app.team.planning.planner import Planner
from app.team.roster import Roster
from app.team.schedule import Inputs, Schedule
from app.team.specialist import FLOOR, Member, Signal, Specialist
from app.team.turn import TURN, Turn, bound
from plugins.base import Finding
from plugins.base.errors import ConserjeError

Work = Callable[[Task, Inputs], Coroutine[None, None, Report]]


@dataclass
class Floor:
    """One plan's tasks in flight. They are all children of one task group: the runtime's own cancel stops nothing."""

    schedule: Schedule
    work: Work
    accept: Callable[[Report], None]
    group: asyncio.TaskGroup
    running: list[asyncio.Task[Report]] = field(default_factory=list)
    closed: bool = False

    async def has_next(self) -> bool:
        """Start whatever can start, then wait until some report is in."""
        if not self.closed:
            self.running += [self.group.create_task(self.work(*ready)) for ready in self.schedule.ready()]
        if self.running:
            await asyncio.wait(self.running, return_when=asyncio.FIRST_COMPLETED)
        return not self.closed and any(
            task.done() and not task.cancelled() and not task.exception() for task in self.running
        )

    def take(self) -> Report:
        finished = next(task for task in self.running if task.done())
        self.running.remove(finished)
        self.accept(finished.result())
        return finished.result()


class Supervisor(GroupChatManager):
    floor: InstanceOf[Floor]

    async def should_request_user_input(self, chat_history: ChatHistory) -> BooleanResult:
        return BooleanResult(result=False, reason="People answer and approve between runs.")

    async def should_terminate(self, chat_history: ChatHistory) -> BooleanResult:
        return BooleanResult(result=not await self.floor.has_next(), reason="Every task that can run has reported.")

    async def select_next_agent(
        self, chat_history: ChatHistory, participant_descriptions: dict[str, str]
    ) -> StringResult:
        report = self.floor.take()
        FLOOR.get().append(report)
        return StringResult(result=report.task.specialist, reason=report.task.reason)

    async def filter_results(self, chat_history: ChatHistory) -> MessageResult:
        message = ChatMessageContent(role=AuthorRole.ASSISTANT, content="")
        return MessageResult(result=message, reason="The answer is composed from the reports, not from this chat.")


class _UntracedRuntime(InProcessRuntime):
    """Naming a span for each message takes a tenth of a turn's CPU, even for a tracer that drops them."""

    def __init__(self) -> None:
        super().__init__()
        self._tracer_helper = cast(Any, SimpleNamespace(trace_block=lambda *_, **__: nullcontext()))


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
    ) -> Schedule:
        """Run a plan to its end. `parent` is the blackboard entry that it comes from."""
        planned = turn.board.add("plan", self.planner.prefix + "supervisor", plan, [parent])
        schedule = Schedule(self.roster, turn, list(plan.tasks), given or {})
        causes = dict.fromkeys((task.id for task in plan.tasks), planned)

        async def work(task: Task, inputs: Inputs) -> Report:
            findings = (finding.id for finding in inputs.inputs)
            needed = turn.board.numbers([*(f"report {need}" for need in task.needs), *findings])
            entry = turn.board.add(
                "task", self.planner.prefix + task.specialist, task, [causes[task.id], *needed], key=f"task {task.id}"
            )
            return await self._assign(turn, task, inputs, entry)

        def accept(report: Report) -> None:
            parents = turn.board.numbers([f"task {report.task.id}", *(finding.id for finding in report.findings)])
            summary = report.model_dump(
                mode="json", include={"ending", "note", "handoff", "open_questions", "parts"}, exclude_defaults=True
            )
            entry = turn.board.add(
                "report", self.planner.prefix + report.task.specialist, summary, parents, key=f"report {report.task.id}"
            )
            causes.update((added.id, entry) for added in schedule.accept(report))

        if plan.tasks:
            await self._chat(schedule, work, accept)
        return schedule

    async def _chat(self, schedule: Schedule, work: Work, accept: Callable[[Report], None]) -> None:
        # A runtime per plan, started inside the turn: its handlers run in the context that `start` captures.
        with bound(FLOOR, []):
            runtime = _UntracedRuntime()
            runtime.start()
        try:
            async with asyncio.TaskGroup() as group:
                floor = Floor(schedule, work, accept, group)
                chat = GroupChatOrchestration[ChatMessageContent, ChatMessageContent](
                    list(self.members.values()), Supervisor(floor=floor)
                )
                try:
                    await (await chat.invoke(Signal.of("supervisor", "Follow the plan."), runtime)).get()
                finally:
                    floor.closed = True
        finally:
            await runtime.stop_when_idle()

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
        async with turn.budget.in_time():
            condition = await self.writer.holds(turn, task.condition or "", inputs.inputs)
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
                    "shares": ("shared", *(f"{task.id}/{need}" for need in inner.shares or ())),
                    "handles": inputs.handles,
                    "writes": tuple(tool for tool in inner.writes if tool in task.writes),
                    "after_approval": False,
                    "optional": inner.optional or task.optional,
                }
            )
            for inner in plan.tasks
        )
        above = tuple(finding for finding in inputs.inputs if finding not in inputs.shared)
        schedule = await self.follow(turn, Plan(tasks=tasks), entry, {"above": above, "shared": inputs.shared})
        reports = schedule.final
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
