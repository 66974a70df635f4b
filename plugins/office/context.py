"""What every tool of this plugin works with during one task."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar

from pydantic import BaseModel

from plugins.base import (
    Action,
    Attempt,
    Caller,
    Denied,
    Job,
    Option,
    Origin,
    Outcome,
    Pending,
    Prepared,
    Question,
    Retry,
)
from plugins.base.errors import ConserjeError, InvalidInput, NoEffect, Refused
from plugins.office.drafts import OfficeDraft
from plugins.office.office import DaysOff, Office, no_days_off
from plugins.office.rules import Rules, lapses
from plugins.office.writes import Mail, Meeting
from plugins.text.phrases import Language, Phrase

Draft = TypeVar("Draft", bound=OfficeDraft)
Exact = TypeVar("Exact", bound=BaseModel)
Write = TypeVar("Write", bound=Mail | Meeting)

OUTSIDE = Phrase("{address} is outside the company.", "{address} es de fuera de la empresa.")
LEFT = Phrase(
    "{address} is no longer in the directory. Edit the proposal, or reject it.",
    "{address} ya no está en el directorio. Edita la propuesta o recházala.",
)


class Interrupted(Exception):
    """The task cannot go on, and ends with this."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


@dataclass(frozen=True)
class OfficeContext:
    office: Office
    job: Job
    picked: Mapping[str, str] = field(default_factory=dict)
    days_off: DaysOff = no_days_off

    @classmethod
    def of(cls, office: Office, job: Job, draft: OfficeDraft, days_off: DaysOff = no_days_off) -> "OfficeContext":
        """Nothing can have been picked before anything was asked."""
        return cls(office, job, draft.picked if job.asked else {}, days_off)

    @property
    def caller(self) -> Caller:
        return self.job.caller

    @property
    def language(self) -> Language:
        return self.job.language

    def revised(self, tool: str) -> Pending | None:
        """The card that this call corrects."""
        return self.job.revises if self.job.revises and self.job.revises.tool == tool else None

    def choose(self, key: str, question: str, labels: Mapping[str, str], hint: str = "") -> str:
        """The value that the employee picked under this key. Until they have, the question ends the task.

        With a `hint`, the model first has one try at making the question needless.
        """
        if self.picked.get(key) in labels:
            return self.picked[key]
        options = (Option(label=label, changes={"picked": {**self.picked, key: one}}) for one, label in labels.items())
        asking = Question(text=question, options=tuple(options))
        raise Interrupted(Retry(reason=hint, otherwise=asking) if hint else asking)


class OfficeWrite(Action[Draft, Exact]):
    def __init__(self, office: Office, rules: Rules, days_off: DaysOff = no_days_off) -> None:
        self.office, self.rules, self.days_off = office, rules, days_off

    @abstractmethod
    async def propose(self, draft: Draft, context: OfficeContext) -> Prepared[Exact]:
        """Raises `Interrupted` to ask or to give up."""

    @abstractmethod
    def check(self, write: Exact, caller: Caller, now: datetime, language: Language) -> None:
        """Raises `InvalidInput`."""

    async def prepare(self, draft: Draft, job: Job) -> Prepared[Exact] | Outcome:
        try:
            prepared = await self.propose(draft, OfficeContext.of(self.office, job, draft, self.days_off))
            for one in (prepared, *prepared.others):
                self.check(one.arguments, job.caller, job.now, job.language)
        except Interrupted as interruption:
            return interruption.outcome
        except InvalidInput as error:
            return Denied(reason=str(error))
        return prepared

    async def review(self, arguments: Exact, job: Job) -> Prepared[Exact]:
        write = await self.completed(arguments, OfficeContext(self.office, job, days_off=self.days_off))
        self.check(write, job.caller, job.now, job.language)
        return Prepared(write, {}, lapses=self.lapses(write))

    def lapses(self, write: Exact) -> datetime | None:
        return lapses(write) if isinstance(write, Meeting) else None

    async def completed(self, edited: Exact, context: OfficeContext) -> Exact:
        """An edit, with its people looked up and its calendars read again. Raises `InvalidInput`."""
        return edited

    @contextmanager
    def before_writing(self) -> Iterator[None]:
        """Whatever fails here has had no effect."""
        try:
            yield
        except (NoEffect, Refused):
            raise
        except ConserjeError as error:
            raise NoEffect(str(error)) from error

    def recheck(self, write: Exact, attempt: Attempt) -> None:
        """The rules may have changed since the proposal, and may change back. The time will not."""
        try:
            self.check(write, attempt.caller, attempt.now, attempt.language)
        except InvalidInput as error:
            passed = (limit := self.lapses(write)) is not None and limit <= attempt.now
            raise (Refused if passed else NoEffect)(str(error)).plainly() from error


class OfficeAction(OfficeWrite[Draft, Write]):
    """A write that has recipients."""

    def check(self, write: Write, caller: Caller, now: datetime, language: Language) -> None:
        self.rules.check(write, caller, now, language)

    async def recheck_people(self, write: Write, attempt: Attempt) -> None:
        for address in write.recipients:
            if address in write.names and await self.office.person(attempt.caller, address) is None:
                raise NoEffect.saying(LEFT, attempt.language, address=address)

    def warnings(self, write: Write, caller: Caller, language: Language) -> list[str]:
        outside = self.rules.outsiders(write.recipients, caller)
        return [OUTSIDE(language, address=address) for address in outside]


def by_code(model: type[BaseModel]) -> dict[str, Origin]:
    return dict.fromkeys(model.model_fields, "code")


def labelled(write: Mail | Meeting, addresses: tuple[str, ...]) -> str:
    return ", ".join(f"{write.names[one]} <{one}>" if one in write.names else one for one in addresses)
