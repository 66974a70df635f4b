"""What a question asks of the catalog, as typed values. It is also what a follow-up starts from."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from typing import Any, Literal, Self

from pydantic import ValidationError, model_validator

from plugins.base import Record, State
from plugins.language.calendar import DAY
from plugins.language.periods import Period

GRAINS = ("day", "week", "month", "quarter", "year")
MAX_READINGS = 12
Order = Literal["most", "least", "latest", "earliest"]
BY_DATE = ("latest", "earliest")
Operator = Literal[">", "<", ">=", "<="]
Comparison = Literal["difference", "share", "trend", "ratio"]


class Filter(Record):
    dimension: str
    values: tuple[str, ...]
    exclude: bool = False
    group: str = ""
    """What to call values that belong together, such as a manager's reports. They are not told apart."""
    said: str = ""
    """The employee's words, where only a model says that they mean these values."""


class Bound(Record):
    """A limit on each row's amount, or on each group's figure."""

    operator: Operator
    value: Decimal
    of_groups: bool = False


class Shape(Record):
    filters: tuple[Filter, ...] = ()
    bounds: tuple[Bound, ...] = ()
    by: tuple[str, ...] = ()
    """Dimensions and grains of time."""
    order: Order | None = None
    top: int | None = None
    rows: bool = False
    """The rows behind the metric are wanted, not their total."""

    @property
    def several(self) -> Filter | None:
        """The filter whose values are named side by side."""
        return next((f for f in self.filters if len(f.values) > 1 and not f.exclude and not f.group), None)

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Reading(Shape):
    """One query's worth of a request."""

    metric: str
    period: Period | None = None
    part: str = ""
    """Whose figure it is, where the caller sees too little for it to be that of the group asked about."""


class Request(Shape):
    metrics: tuple[str, ...] = ()
    periods: tuple[Period, ...] = ()
    compare: Comparison | None = None
    guessed: bool = False
    """Some part of it rests on a likeness or on a model's word."""
    ignored: tuple[str, ...] = ()
    """The employee's words that it leaves unexplained."""

    @model_validator(mode="before")
    @classmethod
    def _upgraded(cls, stored: Any) -> Any:
        """Conversations may hold `compared`, a flag for a difference."""
        if not isinstance(stored, dict) or "compared" not in stored:
            return stored
        rest = {name: value for name, value in stored.items() if name != "compared"}
        return rest | {"compare": "difference" if stored["compared"] else None}

    @property
    def certain(self) -> bool:
        return not (self.guessed or self.ignored)

    def readings(self, additive: frozenset[str]) -> list[Reading]:
        """A reading for each metric and period, and for each of several values named side by side."""
        shape = {name: getattr(self, name) for name in Shape.model_fields}
        wholes = [Reading(metric=m, period=p, **shape) for m in self.metrics for p in self._spans(m in additive)]
        parts = [part for whole in wholes for part in self._apart(whole, whole.metric in additive)]
        return parts if len(parts) <= MAX_READINGS else wholes

    def _spans(self, additive: bool) -> tuple[Period | None, ...]:
        """July and August are also wanted together."""
        adjoining = all(a.last and a.last + DAY == b.first for a, b in pairwise(self.periods))
        if (
            len(self.periods) > 1
            and adjoining
            and additive
            and not (self.compare == "difference" or self.rows or self.by)
        ):
            return (Period(self.periods[0].first, self.periods[-1].last), *self.periods)
        return self.periods or (None,)

    def _apart(self, whole: Reading, additive: bool) -> Iterator[Reading]:
        several = self.several
        if several is None or self.rows or (self.by and self.compare != "trend"):
            yield whole
            return
        if additive and self.compare != "difference":
            yield whole
        for value in several.values:
            one = Filter(dimension=several.dimension, values=(value,))
            yield whole.but(filters=tuple(one if each is several else each for each in self.filters))


class Memory(Record):
    """What the specialist leaves in a conversation."""

    version: Literal[1] = 1
    question: str = ""
    request: Request | None = None
    dated: tuple[str, ...] = ()
    """The words that gave its periods."""
    shown: Filter | None = None
    """The values that its rows named, in order."""

    @classmethod
    def of(cls, state: State) -> "Memory":
        try:
            return cls.model_validate(state)
        except ValidationError:
            return cls()

    @property
    def state(self) -> State:
        return self.model_dump(mode="json")
