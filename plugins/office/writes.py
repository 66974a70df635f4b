"""The exact arguments of each write: what is stored, shown and run."""

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime, Field, model_validator

from plugins.base import DayOff, Record
from plugins.base.errors import InvalidInput
from plugins.language.times import moments
from plugins.office.records import Attachment, Replies, Response
from plugins.office.recurrence import Recurrence
from plugins.text.phrases import Phrase

_TWICE = Phrase(
    "That time comes twice, because the clocks go back. Choose another.",
    "Esa hora se repite, porque se atrasa el reloj. Elige otra.",
)


class Mail(Record):
    to: tuple[str, ...]
    cc: tuple[str, ...] = ()
    bcc: tuple[str, ...] = ()
    subject: str
    body: str
    names: dict[str, str] = Field(default_factory=dict)
    """What the directory called each address. One that is missing was not in it."""
    reply_to: str | None = None
    """The id of the message that this answers."""
    attachments: tuple[Attachment, ...] = ()

    @property
    def recipients(self) -> tuple[str, ...]:
        return self.to + self.cc + self.bcc


class Availability(Record):
    """What the calendars said."""

    start: AwareDatetime
    end: AwareDatetime
    free: tuple[str, ...] = ()
    busy: tuple[str, ...] = ()
    off_hours: tuple[str, ...] = ()
    days_off: tuple[DayOff, ...] = Field((), exclude_if=lambda days: not days)
    """The organiser's own."""


class Meeting(Record):
    subject: str
    start: AwareDatetime
    end: AwareDatetime
    timezone: str
    """The organiser's. An all-day event runs from midnight to midnight there."""
    all_day: bool = False
    attendees: tuple[str, ...] = ()
    room: str | None = None
    online: bool = False
    body: str = ""
    recurrence: Recurrence | None = None
    """`start` and `end` are then those of the first time."""
    names: dict[str, str] = Field(default_factory=dict)
    zones: tuple[str, ...] = ()
    """The attendees' other time zones."""
    checked: Availability | None = None

    @model_validator(mode="before")
    @classmethod
    def _local_times(cls, values: Any) -> Any:
        """An edited time needs no offset."""
        if not isinstance(values, dict) or "timezone" not in values:
            return values
        return values | {key: _placed(values[key], values["timezone"]) for key in ("start", "end") if key in values}

    @property
    def recipients(self) -> tuple[str, ...]:
        return self.attendees + ((self.room,) if self.room else ())

    @property
    def length(self) -> timedelta:
        return self.end - self.start

    @property
    def periods(self) -> list[tuple[datetime, datetime]]:
        """Each time that it takes place. A series keeps its hour on the organiser's clock."""
        if self.recurrence is None:
            return [(self.start, self.end)]
        zone, days = ZoneInfo(self.timezone), self.recurrence.days(self.start.date())
        starts = (datetime.combine(day, self.start.time(), zone) for day in days)
        if self.all_day:
            return [(one.astimezone(UTC), (one + timedelta(days=1)).astimezone(UTC)) for one in starts]
        return [(one.astimezone(UTC), one.astimezone(UTC) + self.length) for one in starts]


class Cancellation(Meeting):
    """The meeting as it stood when this was proposed."""

    event: str
    recurring: bool = False
    series: str | None = None
    """Its series, if all of that is meant. `event` is then the next occurrence."""

    @property
    def target(self) -> str:
        return self.series or self.event


class Move(Cancellation):
    """`start` and `end` are the new times."""

    old_start: AwareDatetime
    old_end: AwareDatetime


class Rsvp(Cancellation):
    """An answer to an invitation."""

    organizer: str
    response: Response
    comment: str = ""

    @property
    def recipients(self) -> tuple[str, ...]:
        return (self.organizer,)


class AutoReply(Record):
    first_day: date
    last_day: date
    starts_midday: bool = False
    ends_midday: bool = False
    message: str
    outside: bool = False
    """Senders outside the company get it too."""
    enabled: bool = True
    timezone: str
    replaces: Replies | None = None


def _placed(value: Any, timezone: str) -> Any:
    if isinstance(value, str):
        with suppress(ValueError):
            value = datetime.fromisoformat(value)
    if not isinstance(value, datetime):
        return value
    if value.tzinfo is None:
        value, *repeated = moments(value.date(), value.time(), ZoneInfo(timezone))
        if repeated:
            error = InvalidInput("That time comes twice, because the clocks go back. Add its offset, such as +01:00.")
            raise error.telling(_TWICE)
    # A fixed offset, because times in one named zone compare by their clock faces.
    return datetime.fromisoformat(value.astimezone(ZoneInfo(timezone)).isoformat())
