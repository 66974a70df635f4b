"""A schedule as the group chat sees it, with each task and report put on the blackboard."""

from collections.abc import Callable, Coroutine, Iterator
from dataclasses import dataclass, field
from functools import partial

from app.core.contracts import Report, Task
from app.kernel.group_chat import Worker
from app.team.running.schedule import Inputs, Schedule

_SUMMARY = {"ending", "note", "handoff", "open_questions", "parts"}


@dataclass
class RecordedAgenda:
    schedule: Schedule
    assign: Callable[[Task, Inputs, int], Coroutine[None, None, Report]]
    prefix: str
    """Of a mounted team's names."""
    plan_entry: int
    _added_by: dict[str, int] = field(default_factory=dict)

    def ready(self) -> Iterator[tuple[Task, Worker]]:
        return ((task, partial(self._work, task, inputs)) for task, inputs in self.schedule.ready())

    def is_needed(self, task: Task) -> bool:
        return self.schedule.is_needed(task.id)

    def accept(self, report: Report) -> None:
        board, task = self.schedule.turn.board, report.task
        parents = board.numbers([f"task {task.id}", *(finding.id for finding in report.findings)])
        summary = report.model_dump(mode="json", include=_SUMMARY, exclude_defaults=True)
        entry = board.add("report", self.prefix + task.specialist, summary, parents, key=f"report {task.id}")
        self._added_by.update((added.id, entry) for added in self.schedule.accept(report))

    def consolidated(self) -> list[Report]:
        return self.schedule.final

    async def _work(self, task: Task, inputs: Inputs) -> Report:
        board = self.schedule.turn.board
        needed = board.numbers([*(f"report {need}" for need in task.needs), *(each.id for each in inputs.inputs)])
        parents = [self._added_by.get(task.id, self.plan_entry), *needed]
        entry = board.add("task", self.prefix + task.specialist, task, parents, key=f"task {task.id}")
        return await self.assign(task, inputs, entry)
