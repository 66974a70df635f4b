"""What a plugin offers: tools that read, actions that write, and a first step taken by code."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from plugins.base.functions import functions_of
from plugins.base.job import Job, Origin
from plugins.base.outcomes import Outcome, Stated
from plugins.base.records import Awaiting, Caller, DayOff, Employee, Evidence, Receipt, Record, State
from plugins.base.schemas import Schema
from plugins.text.phrases import Language

Drafted = TypeVar("Drafted", bound=BaseModel)
Exact = TypeVar("Exact", bound=BaseModel)

# Every specialist has these two besides its plugin's tools.
REPORT = "report"
DECLINE = "decline"


@dataclass(frozen=True)
class Tool(Generic[Drafted]):
    """A tool that reads. Its arguments come from a model, which may ignore every hint."""

    name: str
    description: str
    arguments: type[Drafted]
    run: Callable[[Drafted, Job], Awaitable[Outcome]]


class Preview(Record):
    """A write as its approver sees it. Plain text; the team makes invisible characters visible."""

    title: str
    fields: tuple[tuple[str, str], ...]
    warnings: tuple[str, ...] = ()
    confirm: str = ""
    dismiss: str = ""
    """The two buttons, named by their effect, where "Approve" and "Reject" could be misread."""


@dataclass(frozen=True)
class Prepared(Generic[Exact]):
    arguments: Exact
    origins: Mapping[str, Origin]
    """Where each argument came from. One that is not listed counts as the model's draft."""
    replaces: str | None = None
    """The id of a `Job.pending` proposal that this one supersedes."""
    lapses: datetime | None = None
    """When it stops making sense, if that is before the usual expiry."""
    omitted: tuple[str, ...] = ()
    """A sentence for each thing that was asked and that the write will not do. The card shows them."""
    stated: Stated | None = None
    """What was checked on the way, to show before the card."""
    others: "tuple[Prepared[Exact], ...]" = ()
    """Further writes of the same kind that the draft comes to, each on its own card."""


@dataclass(frozen=True)
class Attempt:
    """The execution of one approved proposal."""

    key: str
    """The proposal's id, and so the same on every try: the idempotency key."""
    caller: Caller
    language: Language
    now: datetime
    notes: State
    """What earlier tries recorded."""
    note: Callable[[State], Awaitable[None]]
    """Commit facts, such as a draft's id, that `reconcile` will need after a crash."""


class Action(ABC, Generic[Drafted, Exact]):
    """A tool that writes. A model fills in `arguments`; code makes them `exact`, which is stored, shown and run."""

    name: str
    description: str
    arguments: type[Drafted]
    exact: type[Exact]
    guarded: tuple[str, ...] = ()
    """The recipients, dates and amounts in `exact`. The gate refuses one whose origin is the model."""
    editable: tuple[str, ...] = ()
    """The fields of `exact` that the employee may edit."""
    version: str = ""
    """A proposal made under another version is void."""

    @abstractmethod
    async def prepare(self, draft: Drafted, job: Job) -> Prepared[Exact] | Outcome:
        """Resolve the draft, with no effect on the world."""

    @abstractmethod
    def preview(self, arguments: Exact, caller: Caller, language: Language) -> Preview:
        """Show all that the arguments will do."""

    async def review(self, arguments: Exact, job: Job) -> Prepared[Exact]:
        """Check and complete the employee's edit of `job.revises`, as a new proposal would be.

        The message of an `InvalidInput` is shown to them as it stands.
        """
        return Prepared(arguments, {})

    @abstractmethod
    async def execute(self, arguments: Exact, attempt: Attempt) -> Receipt:
        """Check preconditions again, then write.

        Raise `NoEffect` or `Refused` only when nothing happened for certain. After any other error, and after a
        crash, `reconcile` is asked.
        """

    async def reconcile(self, arguments: Exact, attempt: Attempt) -> Receipt | None:
        """Find out whether an interrupted write happened, never causing a second one. None leaves it `unknown`.

        When it provably did not, raise `NoEffect` itself (no subclass) if it could still run, and `Refused` if not.
        """
        return None


@dataclass(frozen=True)
class Example:
    """A worked call, shown to a small model as an earlier exchange."""

    request: str
    tool: str
    arguments: State


@dataclass(frozen=True, kw_only=True)
class Briefing:
    """What the model is shown, in this order. What rarely changes comes first, where a prompt cache keeps it."""

    instructions: str | None = None
    """In place of the specialist's own."""
    background: str = ""
    examples: Sequence[Example] = ()
    request: str | None = None
    """The task as the model should read it; by default, the goal. Evidence seen so far is put before it."""
    offers: Mapping[str, Schema | None] | None = None
    """The tools to choose from, each with a narrowed schema or None for its own. By default, all of them.

    Name `REPORT` and `DECLINE` to offer them too.
    """
    max_tokens: int | None = None
    """A cap on a small model's reply."""


Call = Callable[[str, BaseModel], Awaitable[Outcome]]
"""Call a tool through the filters, as a model would."""


class Plugin:
    """Each read is a `@kernel_function` method that takes its draft and the job. Each write is an `Action`."""

    actions: Sequence[Action[Any, Any]] = ()

    async def tools(self) -> Sequence[Tool[Any] | Action[Any, Any]]:
        """The same objects, for as long as the tools stay the same."""
        return [*self._functions, *self.actions]

    @cached_property
    def _functions(self) -> list[Tool[Any]]:
        return [
            Tool(function.name, function.description, next(iter(function.annotations.values())), function.method)
            for function in functions_of(self)
        ]

    async def begin(self, job: Job, call: Call) -> Briefing | Outcome:
        """Do what needs no decision. The team keeps whatever `call` finds.

        Return a briefing to hand over to the model, or else end the task with an outcome.
        """
        return Briefing()

    async def employee(self, caller: Caller) -> Employee:
        """What this plugin's directory knows of the caller."""
        return Employee()

    async def awaiting(self, job: Job) -> Sequence[Awaiting]:
        """What colleagues have asked the caller to decide, as the outside system has it now."""
        return ()

    async def days_off(self, job: Job, first: date, last: date) -> Sequence[DayOff]:
        """The caller's leave and public holidays."""
        return ()

    async def may_read(self, caller: Caller, evidence: Evidence) -> bool | None:
        """Whether stored evidence may still be shown. With None, it may while the caller has lost no group."""
        return None

    async def forget(self, caller: Caller) -> None:
        """Erase what this plugin stores about a person."""
        return
