"""What an office holds, whichever system keeps it."""

import csv
import io
import re
from datetime import datetime, time
from typing import Literal

from plugins.base import Record, Table

Folder = Literal["inbox", "sent", "drafts"]
Response = Literal["accept", "tentative", "decline"]

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")


class Person(Record):
    """A colleague, a room, or just an address."""

    email: str
    name: str = ""
    department: str = ""
    office: str = ""

    @property
    def label(self) -> str:
        return f"{self.name} <{self.email}>" if self.name else self.email


class Attachment(Record):
    """A table of an answer, as a CSV file."""

    name: str
    table: Table

    @property
    def content(self) -> bytes:
        """No cell can become a formula. Without the byte order mark, Excel garbles accents."""
        text, rows = io.StringIO(), (self.table.columns, *self.table.rows)
        csv.writer(text).writerows([f"'{cell}" if _FORMULA.match(cell) else cell for cell in row] for row in rows)
        return text.getvalue().encode("utf-8-sig")


class Message(Record):
    id: str
    sender: Person
    to: tuple[str, ...]
    cc: tuple[str, ...] = ()
    bcc: tuple[str, ...] = ()
    """Only the sender's copy has these."""
    subject: str
    body: str
    at: datetime
    unread: bool = False
    reply_to: tuple[str, ...] = ()
    """Where its sender asks for replies to go."""
    attachments: tuple[Attachment, ...] = ()
    """Graph's are not read."""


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
    """A single meeting, one occurrence of a series or, where its id is its `series`, a whole series."""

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
    """The same for each occurrence."""
    response: Response | None = None
    """What the calendar's owner has answered."""


class Replies(Record):
    """A mailbox's automatic replies. With no period, they go until they are turned off."""

    message: str
    outside_message: str = ""
    """What senders outside the company get, if anything."""
    start: datetime | None = None
    end: datetime | None = None


class Schedule(Record):
    """When someone is busy, and when they work. Never what they are doing."""

    busy: tuple[tuple[datetime, datetime], ...] = ()
    timezone: str | None = None
    opens: time = time(9)
    closes: time = time(18)
    weekdays: tuple[int, ...] = (0, 1, 2, 3, 4)
