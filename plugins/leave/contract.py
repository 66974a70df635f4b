"""What the `leave` specialist and an HR server say to each other. docs/leave.md describes it for implementers."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainSerializer, model_validator
from pydantic.json_schema import SkipJsonSchema

from plugins.base.errors import Invalid
from plugins.text.phrases import Phrase

AUDIENCE = "conserje-hr"
YEARS = range(2000, 2100)
MAX_SPAN_DAYS = 366
MAX_NOTE = 500
MAX_NUMBER = 2**31 - 1
MAX_WORDS = 200

_YEAR = Phrase("The year must be from {first} to {last}.", "El año tiene que estar entre {first} y {last}.")
_ORDER = Phrase(
    "The last day must be on or after the first, and within a year of it.",
    "El último día no puede ser anterior al primero, ni estar a más de un año.",
)
_HALF = Phrase(
    "A half day must start and end on the same day.", "Un medio día tiene que empezar y acabar el mismo día."
)
_MIDDAY = Phrase(
    "Only a stretch of several days can start or end at midday. For one day, choose its morning or its afternoon.",
    "Solo un periodo de varios días puede empezar o acabar a mediodía. Para un día, elige la mañana o la tarde.",
)


def _plausible(day: date) -> date:
    if day.year not in YEARS:
        raise Invalid(_YEAR, first=YEARS[0], last=YEARS[-1])
    return day


Day = Annotated[date, AfterValidator(_plausible)]
Days = Annotated[Decimal, PlainSerializer(lambda days: f"{days.normalize():f}", when_used="json")]
Number = Annotated[int, Field(ge=1, le=MAX_NUMBER)]
Text = Annotated[str, Field(max_length=MAX_NOTE, pattern=r"^[^\x00]*$")]
Half = Literal["morning", "afternoon"]
Midday = Annotated[bool, Field(exclude_if=lambda halved: not halved)]
"""Never sent while it is false, since a server need not know it."""
Decision = Literal["approve", "reject"]
RequestState = Literal["pending", "approved", "rejected", "cancelled"]
Rule = Literal["no_working_days", "notice", "longest", "overlap", "balance", "cover"]


class Message(BaseModel):
    """Unknown fields are ignored, so that either side can grow."""

    model_config = ConfigDict(frozen=True)


class Period(Message):
    first_day: Day
    last_day: Day

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not 0 <= (self.last_day - self.first_day).days < MAX_SPAN_DAYS:
            raise Invalid(_ORDER)
        return self


class Span(Period):
    half: Half | None = None
    # A write whose schema changes voids the proposals that await it, so only `check_leave` lists these.
    starts_midday: SkipJsonSchema[Midday] = False
    ends_midday: SkipJsonSchema[Midday] = False

    @model_validator(mode="after")
    def _half_of_one_day(self) -> Self:
        if self.half and self.first_day != self.last_day:
            raise Invalid(_HALF)
        if self.halved_ends and self.first_day == self.last_day:
            raise Invalid(_MIDDAY)
        return self

    @property
    def halved_ends(self) -> bool:
        return self.starts_midday or self.ends_midday

    def half_on(self, day: date) -> Half | None:
        """The half of that day which is taken, unless it is taken whole."""
        if self.starts_midday and day == self.first_day:
            return "afternoon"
        return "morning" if self.ends_midday and day == self.last_day else self.half

    @property
    def span(self) -> "Span":
        """The dates alone."""
        return Span(**{name: getattr(self, name) for name in Span.model_fields})


class Person(Message):
    name: str
    email: str


# Arguments


class PeopleQuery(Message):
    words: tuple[Text, ...] = Field(max_length=MAX_WORDS)


class BalanceQuery(Message):
    employee: Text | None = None


class StatusQuery(Message):
    request: Number | None = None
    employee: Text | None = None
    to_decide: bool = False


class CalendarQuery(Period):
    employee: Text | None = None
    everyone: bool = False


class CheckQuery(Span):
    starts_midday: Midday = False
    ends_midday: Midday = False
    working_days: int | None = Field(None, ge=1, le=MAX_SPAN_DAYS)
    """Choose this many working days in a row, starting within the period."""
    explore: bool = False


class NewRequest(Span):
    note: Text = ""


class Cancellation(Message):
    request: Number


class Ruling(Message):
    request: Number
    decision: Decision
    comment: Text = ""


# Results


class Match(Person):
    close: bool
    """In the caller's team, or reporting to them."""


class People(Message):
    people: tuple[Match, ...]


class Balance(Message):
    year: int
    entitled: Days
    carried_over: Days
    taken: Days
    """Approved, whether past or still to come."""
    pending: Days
    available: Days


class Balances(Message):
    employee: Person
    years: tuple[Balance, ...]


class Request(Span):
    id: int
    employee: Person
    days: Days
    state: RequestState
    approver: Person | None = None
    decided_by: Person | None = None
    note: str = ""
    comment: str = ""


class Requests(Message):
    requests: tuple[Request, ...]
    """The newest first."""
    truncated: bool = False


class Absence(Span):
    name: str
    approved: bool


class Calendar(Message):
    absences: tuple[Absence, ...]
    everyone: bool = False
    """It covers the whole company, which only HR is given."""


class Charge(Message):
    year: int
    days: Days
    available: Days


class Holiday(Message):
    day: date
    name: str


class Cover(Message):
    team_size: int
    allowed: int
    away: int
    """The most colleagues away on any one of the days."""


class Obstacle(Message):
    rule: Rule
    limit: Days | None = None
    day: date | None = None
    year: int | None = None
    request: int | None = None


class Check(Span):
    charges: tuple[Charge, ...]
    holidays: tuple[Holiday, ...] = ()
    cover: Cover
    obstacles: tuple[Obstacle, ...] = ()
    alternatives: tuple[Span, ...] = ()
    approver: Person | None = None

    @property
    def days(self) -> Decimal:
        return sum((charge.days for charge in self.charges), Decimal(0))


class Failure(Message):
    code: str
    message: str
    obstacles: tuple[Obstacle, ...] = ()
    state: RequestState | None = None
