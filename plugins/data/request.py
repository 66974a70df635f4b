"""What a question asks of the catalog, as typed values. It is also what a follow-up starts from."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from typing import Literal, Self

from pydantic import ValidationError

from plugins.base import Record, State
from plugins.language.periods import DAY, Period

GRAINS = ("day", "week", "month", "quarter", "year")
MAX_READINGS = 12
Order = Literal["most", "least", "latest"]


class Filter(Record):
    dimension: str
    values: tuple[str, ...]
    exclude: bool = False


class Bound(Record):
    """A limit on each row's amount."""

    operator: Literal[">", "<", ">=", "<="]
    value: Decimal


class Shape(Record):
    filters: tuple[Filter, ...] = ()
    bounds: tuple[Bound, ...] = ()
    by: tuple[str, ...] = ()
    """Dimensions and grains of time."""
    order: Order | None = None
    top: int | None = None
    rows: bool = False
    """The rows behind the metric are wanted, not their total."""

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Reading(Shape):
    """One query's worth of a request."""

    metric: str
    period: Period | None = None


class Request(Shape):
    metrics: tuple[str, ...] = ()
    periods: tuple[Period, ...] = ()
    compared: bool = False
    """Several values are set against each other, so their total is not wanted."""
    guessed: bool = False
    """Some part of it rests on a likeness or on a model's word."""
    ignored: tuple[str, ...] = ()
    """The employee's words that it leaves unexplained."""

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
        if len(self.periods) > 1 and adjoining and additive and not (self.compared or self.rows or self.by):
            return (Period(self.periods[0].first, self.periods[-1].last), *self.periods)
        return self.periods or (None,)

    def _apart(self, whole: Reading, additive: bool) -> Iterator[Reading]:
        several = next((each for each in self.filters if len(each.values) > 1 and not each.exclude), None)
        if several is None or self.rows or self.by:
            yield whole
            return
        if additive and not self.compared:
            yield whole
        for value in several.values:
            one = Filter(dimension=several.dimension, values=(value,))
            yield whole.but(filters=tuple(one if each is several else each for each in self.filters))


class Memory(Record):
    """What the specialist leaves in a conversation."""

    version: Literal[1] = 1
    question: str = ""
    request: Request | None = None

    @classmethod
    def of(cls, state: State) -> "Memory":
        try:
            return cls.model_validate(state)
        except ValidationError:
            return cls()

    @property
    def state(self) -> State:
        return self.model_dump(mode="json")
