"""One request's context. It travels in a context variable, where no model can reach it."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar

from app.core.blackboard import Blackboard
from app.core.budget import Budget
from app.core.contracts import Conversation, OpenQuestion, Task
from app.core.records import Event, Memory
from app.core.results import Proposal
from plugins.base import Caller, Employee, Record, State
from plugins.base.errors import ConserjeError
from plugins.text.phrases import Language

T = TypeVar("T")


class Step(Record):
    """Progress: who is doing what. It never holds what was read."""

    agent: str
    task: str | None = None
    activity: str
    """`planning`, `started`, `thinking`, a tool's name, `checking`, or `finished`."""


Watcher = Callable[[Step], None]


@dataclass(kw_only=True)
class Turn:
    run_id: str
    conversation_id: str
    caller: Caller
    text: str
    language: Language
    now: datetime
    budget: Budget
    employee: Employee = field(default_factory=Employee)
    conversation: Conversation = field(default_factory=Conversation)
    pending: tuple[Proposal, ...] = ()
    done: tuple[Proposal, ...] = ()
    """The proposals of the last few turns that have been carried out."""
    memories: tuple[Memory, ...] = ()
    watcher: Watcher | None = None
    board: Blackboard = field(default_factory=Blackboard)
    proposing: asyncio.Lock = field(default_factory=asyncio.Lock)
    """One card at a time, or two tasks could each store the same one."""
    # What the run leaves behind. Tasks overlap, so the order of these means nothing: the plan's order counts.
    proposals: dict[str, Proposal] = field(default_factory=dict)
    states: dict[str, tuple[str, State]] = field(default_factory=dict)
    """By task, its specialist's full name and what a follow-up starts from."""
    workers: dict[str, tuple[str, str | None]] = field(default_factory=dict)
    """By task, its specialist's full name and last tool."""
    asking: dict[str, tuple[str, Task, State, OpenQuestion]] = field(default_factory=dict)
    """By task."""
    errors: list[ConserjeError] = field(default_factory=list)
    silent_models: set[str] = field(default_factory=set)
    audit: list[Event] = field(default_factory=list)

    @property
    def words(self) -> tuple[str, ...]:
        """The employee's own words, which alone may give orders."""
        return (*self.conversation.words, self.text)

    @property
    def profile(self) -> str:
        """Who is asking, where and when, as a model reads it."""
        caller, employee = self.caller, self.employee
        known = {"department": employee.department, "office": caller.office, "manager": employee.manager}
        facts = "".join(f"; {name} {value}" for name, value in known.items() if value)
        return f"{caller.name}{facts}. Today is {self.now:%A %Y-%m-%d, %H:%M} ({caller.timezone})."

    def tell(self, agent: str, activity: str, task: str | None = None) -> None:
        if self.watcher:
            self.watcher(Step(agent=agent, task=task, activity=activity))


TURN: ContextVar[Turn] = ContextVar("turn")


@contextmanager
def bound(variable: ContextVar[T], value: T) -> Iterator[T]:
    token = variable.set(value)
    try:
        yield value
    finally:
        variable.reset(token)
