"""What an office holds, whichever system keeps it."""

from datetime import datetime, time
from typing import Literal

from plugins.base import Record

Folder = Literal["inbox", "sent"]


class Person(Record):
    """A colleague, a room, or just an address."""

    email: str
    name: str = ""
    department: str = ""
    office: str = ""

    @property
    def label(self) -> str:
        return f"{self.name} <{self.email}>" if self.name else self.email


class Message(Record):
    id: str
    sender: Person
    to: tuple[str, ...]
    cc: tuple[str, ...] = ()
    subject: str
    body: str
    at: datetime
    unread: bool = False
    reply_to: tuple[str, ...] = ()
    """Where its sender asks for replies to go."""


class MailQuery(Record):
    """Every condition must hold. The newest mail comes first."""

    folder: Folder = "inbox"
    words: tuple[str, ...] = ()
    senders: tuple[str, ...] = ()
    """Any one of these addresses."""
    since: datetime | None = None
    until: datetime | None = None
    unread: bool = False
    limit: int = 10


class Event(Record):
    """A single meeting, or one occurrence of a series."""

    id: str
    subject: str
    start: datetime
    end: datetime
    all_day: bool = False
    organizer: Person
    mine: bool
    """The calendar's owner organises it."""
    attendees: tuple[Person, ...] = ()
    room: Person | None = None
    link: str | None = None
    online: bool = False
    """It was asked for as a Teams meeting in the local office, which makes no link."""
    body: str = ""
    recurring: bool = False
    series: str | None = None
    """The same for each occurrence, where the office tells."""


class Schedule(Record):
    """When someone is busy, and when they work. Never what they are doing."""

    busy: tuple[tuple[datetime, datetime], ...] = ()
    timezone: str | None = None
    opens: time = time(9)
    closes: time = time(18)
    weekdays: tuple[int, ...] = (0, 1, 2, 3, 4)
