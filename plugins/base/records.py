"""The nouns that plugins and the team exchange."""

import re
import secrets
from datetime import date
from decimal import Decimal
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue

from plugins.text.phrases import Language, Phrase

Status = Literal["verified", "inferred", "unknown"]
State = dict[str, JsonValue]
Label = Annotated[Phrase, BeforeValidator(lambda given: (given, given) if isinstance(given, str) else given)]
"""A phrase in a team file or a catalog, where one string may stand for both languages."""


def new_id() -> str:
    return secrets.token_hex(8)


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Caller(Record):
    """Who is asking. It comes from sign-in and is never a tool's argument."""

    id: str
    email: str
    name: str
    groups: frozenset[str] | None
    """None when they could not be looked up: whatever depends on groups must then refuse."""
    timezone: str = "UTC"
    office: str = ""
    language: Language = "en"

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


class Employee(Record):
    """What the directory adds to a caller. Either is empty where it is not known."""

    department: str = ""
    manager: str = ""


HandleKind = Literal["person", "mail", "event", "leave"]


class Handle(Record):
    """Something that an answer showed, and that a later task may name. Its plugin checks access again on each use."""

    kind: HandleKind
    ref: str
    """The key of a mail, an event or a request. For a person, their address or their full name."""
    label: str = ""
    """What the planner is shown: a directory's name or a date, and never a subject or any other free text."""
    position: int = 0
    """Its place among those of its kind, from 1, as the employee saw them. The team fills it in."""


class Caption(Record):
    """What a query's rows are called on screen, for a file made of them."""

    title: str
    headings: tuple[str, ...]
    units: tuple[str | None, ...]
    """Of each column. None for one that holds no amount."""


class Evidence(Record):
    """Something that a plugin really read."""

    id: str = Field(default_factory=new_id)
    kind: Literal["document", "query", "record"]
    source: str
    """A file's name, a table, or the system that holds a record."""
    text: str = ""
    """The whole passage or record, as plain text. A model's claims are checked against it."""
    excerpt: str = ""
    """The exact stretch of `text` that bears on the task. It becomes the quote; empty means all of `text`."""
    ref: str | None = None
    """The plugin's own key, with which it opens the source or checks access again."""
    page: int | None = None
    section: str | None = None
    dated: date | None = None
    ocr: bool = False
    """The text was recognised in a picture, and may hold mistakes."""
    approved: bool = False
    """It is an approved answer, which is cited whole."""
    url: str | None = None
    """Where the file opens in SharePoint or OneDrive."""
    sql: str | None = None
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[JsonValue, ...], ...] = ()
    """Decimals are strings and dates are ISO 8601."""
    truncated: bool = False
    caption: Caption | None = None
    handle: Handle | None = None
    """What a finding that cites this shows."""

    @property
    def quote(self) -> str:
        return self.excerpt or self.text


class Figure(Record):
    """A number that code may compare, or copy into a write."""

    label: str
    value: Decimal
    unit: str = ""
    """An ISO currency code, "%", "days", or empty."""


class Table(Record):
    """Cells as the employee should read them: plain text in local formats."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


class Finding(Record):
    id: str = Field(default_factory=new_id)
    statement: str
    """Plain text in the employee's language, or a source's own words. Never Markdown."""
    status: Status
    evidence: tuple[str, ...] = ()
    author: Literal["code", "quote", "model"] = "code"
    """Who chose the words: code from typed values, the source itself, or a model."""
    quotes: dict[str, str] = {}
    """Evidence id to the words that support the statement, where they are not the evidence's own excerpt."""
    figures: tuple[Figure, ...] = ()
    table: Table | None = None
    derived_from: tuple[str, ...] = ()
    handles: tuple[Handle, ...] = ()
    """What it shows, in order, besides the handles of its evidence."""
    for_others: str | None = None
    """The statement as the employee would write it to someone else, where it speaks to them as "you"."""
    caveat: str = ""
    """The sentence of `for_others` that says that its figures cover only a part. It goes wherever they go."""
    working: tuple[str, ...] = ()
    """The sums that code worked out for it, such as "52 € − 45 € = 7 €"."""
    settled: State = Field({}, exclude_if=lambda values: not values)
    """Where it stands for a proposal: those of its arguments that no model drafted."""

    @property
    def typed(self) -> str:
        """The words that may supply a date or an amount: code's own, less any free text that it puts in quotes."""
        return re.sub(r"[“«].*[”»]", " ", self.statement, flags=re.DOTALL) if self.author == "code" else ""


class Contradiction(Record):
    """Sources that disagree. The answer shows each one's quote and date."""

    evidence: tuple[str, ...]


class Notice(Record):
    """Something that another person should be told once a write is done."""

    recipient: str
    text: dict[Language, str]
    choices: tuple[tuple[str, State], ...] = ()
    """Writes that the recipient may want to make in reply, each a tool's name and a draft of its arguments."""


class Choice(Record):
    """One way to answer a colleague's request: a write, with a draft that needs no model."""

    name: str
    label: str
    """Names its effect."""
    tool: str
    draft: State
    asks_why: bool = False
    """The person is offered a box for a reason first, which becomes the write's `comment`."""


class Awaiting(Record):
    """A colleague's request that the caller has yet to decide."""

    id: str
    title: str
    fields: tuple[tuple[str, str], ...]
    choices: tuple[Choice, ...]


class DayOff(Record):
    day: date
    half: Literal["morning", "afternoon"] | None = None
    holiday: str = ""
    """Its name, if it is a public holiday and not the employee's own leave."""
    approved: bool = True


class Receipt(Record):
    """What the outside system confirmed. The only ground for saying that something was done."""

    reference: str
    summary: str
    """One sentence in the employee's language."""
    notices: tuple[Notice, ...] = ()
    handle: Handle | None = None
    """What was made or changed, for a later "move it"."""
