"""A plan under way: which tasks can start, and what a report adds. It sees typed state only, and adds only reads."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from app.core.contracts import MAX_PARTS, PREVIOUS, Report, Rest, Task
from app.core.handles import handles_of
from app.core.results import Proposal
from app.core.roster import Roster
from app.core.turn import Turn
from plugins.base import Finding, Handle

_AFRESH = {"follows": False, "replies": False, "revises": None, "likely": ()}
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d(?:T.*)?")


@dataclass(frozen=True)
class Inputs:
    """What a task is handed by those that it needs."""

    inputs: tuple[Finding, ...] = ()
    shared: tuple[Finding, ...] = ()
    handles: tuple[Handle, ...] = ()
    unasked: tuple[Finding, ...] = ()
    """Those of `inputs` that come from a consultation, and so do not bear on a condition."""


@dataclass
class Schedule:
    roster: Roster
    turn: Turn
    waiting: list[Task]
    given: Mapping[str, tuple[Finding, ...]] = field(default_factory=dict)
    """Inputs from outside this plan: from before an approval, or from the team above."""
    reports: dict[str, Report] = field(default_factory=dict)
    _heirs: dict[str, list[str]] = field(default_factory=dict)
    _planned: list[Task] = field(init=False)

    def __post_init__(self) -> None:
        self._planned = list(self.waiting)

    def ready(self) -> Iterator[tuple[Task, Inputs]]:
        """Take each task whose needs are met, with its inputs. One that cannot do without them is closed instead."""
        while task := next((task for task in self.waiting if self._can_start(task)), None):
            self.waiting.remove(task)
            if blocked := self._blocked(task):
                self.reports[task.id] = blocked
            else:
                yield task, self._handed(task)

    def accept(self, report: Report) -> list[Task]:
        """Take a report in, and return the tasks that it adds."""
        task = report.task
        self.reports[task.id] = report
        added = self._parts(report) or self._handoff(report)
        self._heirs.setdefault(task.id, [heir.id for heir in added])
        self.waiting += added
        return added

    def is_needed(self, task_id: str) -> bool:
        """Whether a waiting task needs this one, or the one that it has taken over from."""
        inherited = (earlier for earlier, heirs in self._heirs.items() if task_id in heirs)
        return any(task_id in task.needs for task in self.waiting) or any(map(self.is_needed, inherited))

    @property
    def final(self) -> list[Report]:
        """In the plan's order, with each task that was passed on replaced by what came of it."""
        inherited = {heir for heirs in self._heirs.values() for heir in heirs}
        tasks = (task for task in self._planned if task.id not in inherited)
        return [leaf for task in tasks for report in self._outcome(task.id) for leaf in report.leaves()]

    @property
    def rest(self) -> Rest | None:
        if not self.waiting:
            return None
        needs = {need for task in self.waiting for need in task.needs if need in self.reports or need in self.given}
        held = {need for task in self.waiting if task.after_approval for need in task.needs if self._proposals(need)}
        return Rest(
            tasks=tuple(self.waiting),
            awaited=tuple(sorted({proposal.task_id for need in held for proposal in self._proposals(need)})),
            inputs={need: () if need in held else self._inputs(need) for need in needs},
            words=self.turn.words,
            language=self.turn.language,
        )

    def _settled(self, task_id: str) -> bool:
        return task_id in self.given or (
            task_id in self.reports and all(map(self._settled, self._heirs.get(task_id, ())))
        )

    def _can_start(self, task: Task) -> bool:
        """One that is bound to be closed does not wait for an approval first."""
        held = task.after_approval and any(map(self._proposals, task.needs))
        return (all(map(self._settled, task.needs)) and not held) or self._blocked(task) is not None

    def _outcome(self, task_id: str) -> list[Report]:
        if (report := self.reports.get(task_id)) is None:
            return []
        later = [heir for heir_id in self._heirs.get(task_id, ()) for heir in self._outcome(heir_id)]
        fruitless = not any(heir.ending in ("done", "gave_up") for heir in later)
        if report.ending == "nothing" and fruitless and (report.note or not any(heir.sources for heir in later)):
            return [report]  # its own reason says more than the fallback's
        # An optional task that has inherited this one was asked for after all.
        asked = {"optional": report.task.optional}
        return [heir.model_copy(update={"task": heir.task.model_copy(update=asked)}) for heir in later] or [report]

    def _proposals(self, task_id: str) -> list[Proposal]:
        ids = (held for report in self._outcome(task_id) for leaf in report.leaves() for held in leaf.proposals)
        return [self.turn.proposals[held] for held in ids if held in self.turn.proposals]

    def _findings(self, task_id: str) -> list[Finding]:
        return [finding for report in self._outcome(task_id) for leaf in report.leaves() for finding in leaf.findings]

    def _inputs(self, task_id: str) -> tuple[Finding, ...]:
        if task_id in self.given:
            return self.given[task_id]
        if proposals := self._proposals(task_id):
            return tuple(map(_as_finding, proposals))
        return tuple(finding for finding in self._findings(task_id) if finding.status != "unknown")

    def _handed(self, task: Task) -> Inputs:
        inputs = tuple(finding for need in task.needs for finding in self._inputs(need))
        asked = [need for need in task.needs if need not in self.reports or not self.reports[need].task.optional]
        shares = asked if task.shares is None else [need for need in task.needs if need in task.shares]
        shared = tuple(finding for need in shares for finding in self._inputs(need))
        found = handles_of([f for need in task.needs if need != PREVIOUS for f in self._inputs(need)], self.turn.board)
        kinds = {handle.kind for handle in found}
        handles = (*found, *(handle for handle in task.handles if handle.kind not in kinds))
        unasked = tuple(finding for need in task.needs if need not in asked for finding in self._inputs(need))
        return Inputs(inputs, shared, handles, unasked)

    def _blocked(self, task: Task) -> Report | None:
        """A write never goes ahead on an input that is missing, or after a write that was refused."""
        settled = [need for need in task.needs if need in self.reports and self._settled(need)]
        needed = [need for need in settled if not self.reports[need].task.optional]
        if any(report.ending == "unmet" for need in needed for report in self._outcome(need)):
            return Report(task=task, ending="unmet")
        refused = any(self.reports[need].task.writes and not self._proposals(need) for need in needed)
        lacking = any(not self._inputs(need) for need in needed)
        if ((task.writes or task.condition) and (refused or lacking)) or (task.after_approval and refused):
            return Report(task=task, ending="skipped")
        return None

    def _parts(self, report: Report) -> list[Task]:
        task = report.task
        if report.ending != "split" or task.focus is not None:
            return []
        parts = list(dict.fromkeys(report.parts))[:MAX_PARTS]
        return [
            _reading(task, id=f"{task.id}.{n}", focus=part, each=False, reason=f"One of {len(report.parts)} parts.")
            for n, part in enumerate(parts, 1)
        ]

    def _handoff(self, report: Report) -> list[Task]:
        task, tried = report.task, (*report.task.tried, report.task.specialist)
        question = not task.writes and not task.replies
        passes = report.ending == "declined" or (report.ending == "nothing" and question)
        if not passes or task.optional or task.focus or self.roster.specialists[task.specialist].autonomy == "low":
            return []
        # Where the plan has already put the same goal to someone else, there is nobody left to try.
        if twins := [other for other in self._planned if other.goal == task.goal and other.specialist not in tried]:
            self._heirs[task.id] = [twin.id for twin in twins if twin.optional]
            return []
        named = (report.handoff, self.roster.fallback)
        if not (heir := next((name for name in named if name in self.roster.specialists and name not in tried), None)):
            return []
        reason = f"{task.specialist} passed it on."
        return [_reading(task, id=f"{task.id}h", specialist=heir, reason=reason, tried=tried, **_AFRESH)]


def _reading(task: Task, **changes: object) -> Task:
    return task.model_copy(update={**changes, "writes": (), "after_approval": False, "condition": None})


def _as_finding(proposal: Proposal) -> Finding:
    """A proposal as an input: what the employee or code settled, and nothing that a model drafted."""
    settled = {name: value for name, value in proposal.arguments.items() if proposal.origins[name] != "model"}
    dates = [value for value in settled.values() if isinstance(value, str) and _ISO_DAY.fullmatch(value)]
    statement = f"{proposal.preview.title}: {' – '.join(dates)}".strip(": ")
    return Finding(statement=statement, status="verified", settled=settled)
