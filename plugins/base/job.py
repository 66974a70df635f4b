"""Everything that a plugin knows about the task in hand."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from plugins.base.records import Caller, Employee, Finding, Handle, HandleKind, Record, State
from plugins.text.phrases import Language

Autonomy = Literal["low", "medium", "high"]
Origin = Literal["employee", "directory", "code", "finding", "model"]


class Pending(Record):
    """A proposal of this conversation that awaits a decision."""

    id: str
    tool: str
    arguments: State
    origins: dict[str, Origin]


class Asked(Record):
    """The question that the current message replies to."""

    request: str
    question: str
    tool: str | None = None
    draft: State = {}
    """The call that led to the question. The next call of that tool changes only the fields that it names."""
    phrases: tuple[str, ...] = ()
    """The names, dates and amounts that are settled: those of the draft, and those of an option that was picked."""
    at: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class Job:
    caller: Caller
    goal: str
    """The task, worded to stand alone. A model may have reworded it, so only `words` proves what the employee said."""
    words: tuple[str, ...]
    """The employee's own recent messages in this conversation, the current one last."""
    language: Language
    now: datetime
    """In the caller's time zone."""
    employee: Employee = field(default_factory=Employee)
    autonomy: Autonomy = "medium"
    writes: tuple[str, ...] = ()
    """The write tools that the first plan allowed this task. The gate refuses all others."""
    inputs: tuple[Finding, ...] = ()
    """The findings of the tasks that this one needs, or of the earlier answer that it names."""
    shared: tuple[Finding, ...] = ()
    """Those of `inputs` that the employee asked to pass on. Only these may go into a write."""
    handles: tuple[Handle, ...] = ()
    """What earlier answers and the needed tasks showed, as far as the plan named it."""
    follows: bool = False
    """The goal continues this specialist's previous task, or answers its question."""
    asked: Asked | None = None
    revises: Pending | None = None
    """The proposal that the goal corrects. The draft then holds only what changes."""
    state: State = field(default_factory=dict)
    """What this specialist last left in the conversation, whether or not the goal `follows`."""
    pending: tuple[Pending, ...] = ()
    each: bool = False
    """The employee asked about each of several things: see `Split`."""
    summary: bool = False
    """They want the gist of a whole source, and not one fact in it."""
    focus: str | None = None
    preferences: tuple[str, ...] = ()
    """Standing wishes in the employee's own words, the newest last."""
    episodes: tuple[tuple[str, str], ...] = ()
    """The tool and receipt reference of this specialist's past writes for the caller, the newest last."""

    @property
    def requested_at(self) -> datetime:
        """What relative dates count from: "tomorrow" does not move while a question waits."""
        return self.asked.at.astimezone(self.caller.zone) if self.asked and self.asked.at else self.now

    def shown(self, kind: HandleKind, position: int | None = None) -> list[Handle]:
        """The handles of one kind, or the one at a position. -1 is the last."""
        found = [handle for handle in self.handles if handle.kind == kind]
        return found[-1:] if position == -1 else [handle for handle in found if position in (None, handle.position)]
