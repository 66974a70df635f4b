"""The one protocol that the local office and Microsoft Graph both keep."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import date, datetime
from typing import Protocol

from plugins.base import Attempt, Caller, DayOff, Job
from plugins.office.records import Event, MailQuery, Message, Person, Replies, Response, Schedule
from plugins.office.writes import Mail, Meeting

DaysOff = Callable[[Job, date, date], Awaitable[Sequence[DayOff]]]
"""The caller's leave and holidays, which another system holds."""


async def no_days_off(job: Job, first: date, last: date) -> Sequence[DayOff]:
    return ()


class Office(Protocol):
    """Everything is read and done as the caller.

    A write raises `NoEffect` or `Refused` only when it is certain that nothing happened.
    """

    @property
    def keeps_order(self) -> bool:
        """Whether an occurrence is barred from reaching the day of another of its series."""

    async def people(self, caller: Caller, name: str) -> list[Person]:
        """Everyone whose name holds each of these words, whole, whatever the case or accents."""

    async def person(self, caller: Caller, address: str) -> Person | None: ...

    async def manager(self, caller: Caller, address: str | None = None) -> Person | None:
        """Of whoever has this address, or else the caller's own."""

    async def reports(self, caller: Caller, address: str) -> list[Person]:
        """Those whose manager has this address. Empty where the directory does not say."""

    async def rooms(self, caller: Caller) -> list[Person]: ...

    async def messages(self, caller: Caller, query: MailQuery) -> list[Message]: ...

    async def message(self, caller: Caller, message_id: str) -> Message | None: ...

    async def events(self, caller: Caller, start: datetime, end: datetime) -> list[Event]:
        """Those that overlap the period and have not been declined, earliest first."""

    async def event(self, caller: Caller, event_id: str) -> Event | None:
        """None once it is cancelled, and perhaps once it is declined. The id may be that of a series."""

    async def schedules(
        self, caller: Caller, addresses: Sequence[str], start: datetime, end: datetime
    ) -> dict[str, Schedule]:
        """An address whose calendar cannot be seen is left out."""

    async def sent(self, attempt: Attempt) -> str | None:
        """The id of the mail that went under the attempt's key, if one can be seen."""

    async def send(self, mail: Mail, attempt: Attempt) -> str:
        """Send at most once for the attempt's key, and return the mail's id."""

    async def trace(self, attempt: Attempt) -> str | None:
        """After an interrupted `send`: the mail's id, or None for doubt. Raises `NoEffect` if it cannot have gone."""

    async def saved(self, attempt: Attempt) -> str | None:
        """The id of the draft that was saved under the attempt's key, even if it has been sent since."""

    async def save(self, mail: Mail, attempt: Attempt) -> str:
        """Put it whole among the caller's drafts, and return its id."""

    async def replies(self, caller: Caller) -> Replies | None:
        """None while they are off."""

    async def set_replies(self, caller: Caller, replies: Replies | None) -> None: ...

    async def created(self, attempt: Attempt) -> str | None:
        """The id of the event that was made under the attempt's key."""

    async def create(self, meeting: Meeting, attempt: Attempt) -> str:
        """Make one event or series for the attempt's key, however often it is called, and return its id."""

    async def move(self, caller: Caller, event: Event, start: datetime, end: datetime) -> None: ...

    async def cancel(self, caller: Caller, event: Event) -> None: ...

    async def respond(self, caller: Caller, event: Event, response: Response, comment: str) -> None:
        """Answer an invitation. The organiser is told."""

    async def forget(self, caller: Caller) -> None:
        """Erase what Conserje itself stores about the person."""
