"""The values that an employee's words hold for a tool's parameters."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, TypeVar

from plugins.base import Job
from plugins.language.dates import DayRange, find_days, find_length
from plugins.language.lengths import plain, scan_minutes
from plugins.language.quantities import quantities
from plugins.language.times import Clock, find_times, find_zone, moments, sure_times
from plugins.language.words import mentions, words
from plugins.mcp.parameters import Parameter

T = TypeVar("T")
Heard = dict[str, list[Any]]

ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_CODE = re.compile(r"(?<![\w-])(?=[\w-]{0,64}\d)\w[\w-]{0,63}(?![\w-])")


@dataclass(frozen=True)
class Speech:
    """One message, taken apart. Raises `ImpossibleDate`."""

    text: str
    job: Job
    days: Sequence[DayRange]
    clocks: Sequence[Clock]
    minutes: Sequence[int]
    rest: str
    """What is neither a date, a time, a length nor an address, as it was typed."""

    @classmethod
    def of(cls, text: str, job: Job, wanted: Sequence[Parameter] = ()) -> "Speech":
        """Doubtful words about a day or a time raise only if a `wanted` parameter takes one."""
        kinds = {parameter.kind for parameter in wanted}
        rest = _blanked(text, (match.span() for match in ADDRESS.finditer(text)))
        days = find_days(rest, job.now.date(), language=job.language, strict=bool(kinds & {"date", "moment"}))
        rest = _blanked(rest, (one.span for one in days))
        lengths = [(minutes, span) for minutes, span, distance in scan_minutes(rest) if not distance]
        rest = _blanked(rest, (span for _, span in lengths))
        rest = _blanked(rest, [zone[1]] if kinds & {"time", "moment"} and (zone := find_zone(rest)) else [])
        clocks = sure_times(rest) if kinds & {"time", "moment"} else find_times(rest)
        minutes = [minutes for minutes, _ in lengths] or [
            _minutes(c.start, c.end) for c in clocks if c.end and not c.window
        ]
        return cls(text, job, days, clocks, minutes, _blanked(rest, (clock.span for clock in clocks)))

    def hear(self, parameters: Sequence[Parameter]) -> Heard:
        """Each parameter's possible values, in the order in which they were said."""
        heard = {p.name: _distinct(self._values(p, [q for q in parameters if q.kind == p.kind])) for p in parameters}
        return {name: values for name, values in heard.items() if values}

    @property
    def numbers(self) -> list[Decimal]:
        return [quantity.value for quantity in quantities(self.rest)]

    def _values(self, parameter: Parameter, alike: Sequence[Parameter]) -> Iterable[Any]:
        match parameter.kind:
            case "choice":
                return chosen(self.text, parameter)
            case "date":
                return (day.isoformat() for day in _ends(self._dates(), parameter, alike))
            case "time":
                return (self._time(clock, parameter) for clock in _ends(self._times(), parameter, alike))
            case "moment":
                return (moment.isoformat() for moment in _ends(self._moments(), parameter, alike))
            case "address":
                return ADDRESS.findall(self.text)
            case "reference" if not parameter.numeric:
                return _CODE.findall(self.rest)
            case "text":
                return ()
            case _:
                return _typed(self._amounts(parameter, alike), parameter)

    def _amounts(self, parameter: Parameter, alike: Sequence[Parameter]) -> list[Decimal]:
        if parameter.kind in ("hours", "minutes"):
            return [Decimal(minutes) / (60 if parameter.kind == "hours" else 1) for minutes in self.minutes]
        if parameter.kind == "days" and (length := find_length(self.text)) and length.unit != "month":
            return [length.count * (7 if length.unit == "week" else 1)]
        if parameter.kind == "days" or len(alike) > 1:
            return _beside(self.rest, parameter) or ([] if parameter.kind == "days" else self.numbers)
        return self.numbers

    def _dates(self) -> list[tuple[date, date | None]]:
        return [
            (one.first, one.last if one.last != one.first else None)
            for one in self.days
            if not (one.other or one.window)
        ]

    def _times(self) -> list[tuple[time, time | None]]:
        return [(clock.start, clock.end) for clock in self.clocks if not (clock.other or clock.window)]

    def _moments(self) -> list[tuple[datetime, datetime | None]]:
        found = []
        for day, last in self._dates():
            for start, end in self._times():
                first = self._moment(day, start)
                lasts = first + timedelta(minutes=self.minutes[0]) if self.minutes else None
                found.append((first, self._moment(last or day, end) if end and end != time(0) else lasts))
        return found

    def _moment(self, day: date, clock: time) -> datetime:
        zone = named[0] if (named := find_zone(self.text)) else self.job.caller.zone
        return moments(day, clock, zone)[0].astimezone(zone)

    def _time(self, clock: time, parameter: Parameter) -> str:
        return clock.isoformat("seconds" if parameter.schema.get("format") else "minutes")


def chosen(text: str, parameter: Parameter) -> list[Any]:
    """The options that the text names. Of "studio" and "studio plus", the longer one."""
    named = [option for option in parameter.schema["enum"] if mentions(text, str(option))]
    said = f" {' '.join(words(text))} "
    whole = [one for one in named if not any(other != one and mentions(str(other), str(one)) for other in named)]
    return sorted(whole, key=lambda option: said.find(f" {' '.join(words(str(option)))} "))


def _ends(ranges: Sequence[tuple[T, T | None]], parameter: Parameter, alike: Sequence[Parameter]) -> list[T]:
    """Of two parameters of one kind, the first takes a range's start and the second its end."""
    if len(alike) != 2:
        return [start for start, end in ranges if end is None or parameter.kind != "date"]
    if len(ranges) == 2 and not any(end for _, end in ranges):
        return [ranges[alike.index(parameter)][0]]
    if parameter == alike[0]:
        return [start for start, _ in ranges]
    return [end or start for start, end in ranges if end or parameter.kind == "date"]


def _beside(text: str, parameter: Parameter) -> list[Decimal]:
    """Numbers next to the parameter's name: "4 seats", "floor 2"."""
    said, names = plain(text).split(), set(words(parameter.label))
    at = [n for n, word in enumerate(said) if names & set(words(word))]
    for step in (-1, 1):
        near = " ; ".join(said[n + step] for n in at if 0 <= n + step < len(said))
        if found := [quantity.value for quantity in quantities(near)]:
            return found
    return []


def _typed(numbers: Iterable[Decimal], parameter: Parameter) -> Iterable[Any]:
    """A fraction stays one even where the schema wants an integer, to be refused rather than rounded."""
    for number in numbers:
        value = int(number) if number == int(number) else float(number)
        yield value if parameter.numeric else str(value)


def _minutes(start: time, end: time) -> int:
    return ((end.hour - start.hour) * 60 + end.minute - start.minute) % (24 * 60)


def _blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def _distinct(values: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(values))
