"""Everything that a plugin knows about the task in hand."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from plugins.base.records import Caller, Finding, Record, State
from plugins.language.phrases import Language

Profile = Literal["small", "large"]
Autonomy = Literal["low", "medium", "high"]
Origin = Literal["employee", "directory", "code", "finding", "model"]


class Pending(Record):
    """A proposal of this conversation that awaits a decision."""

    id: str
    tool: str
    arguments: State
    origins: dict[str, Origin]


@dataclass(frozen=True, kw_only=True)
class Job:
    caller: Caller
    goal: str
    """The task. A large model may have reworded it, so only `words` proves what the employee said."""
    words: tuple[str, ...]
    """The employee's own recent messages in this conversation, the current one last."""
    language: Language
    now: datetime
    """In the caller's time zone."""
    profile: Profile = "small"
    autonomy: Autonomy = "medium"
    likely: tuple[str, ...] = ()
    """The tools whose example requests the goal resembles, best first. Empty when that is not known."""
    writes: tuple[str, ...] = ()
    """The write tools that the first plan allowed this task. The gate refuses all others."""
    inputs: tuple[Finding, ...] = ()
    """The verified findings of the tasks that this one needs."""
    follows: bool = False
    """The goal continues this specialist's previous task, or answers its question."""
    state: State = field(default_factory=dict)
    """What this specialist last left in the conversation, whether or not the goal `follows`."""
    pending: tuple[Pending, ...] = ()
    each: bool = False
    """The employee asked about each of several things: see `Split`."""
    focus: str | None = None
    preferences: tuple[str, ...] = ()
    """Standing wishes in the employee's own words, the newest last."""
    episodes: tuple[tuple[str, str], ...] = ()
    """The tool and receipt reference of this specialist's past writes for the caller, the newest last."""
