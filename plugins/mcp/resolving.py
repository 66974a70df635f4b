"""From a draft's fields to a tool's exact values, with an honest account of where each came from."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Any

from plugins.base import Job, Option, Origin, State
from plugins.language.days import BACKWARDS, ImpossibleDate
from plugins.language.lengths import read_minutes, scan_minutes
from plugins.language.times import Clock, moments
from plugins.mcp import values
from plugins.mcp.parameters import TEMPORAL, Parameter
from plugins.mcp.values import ONE_DAY, ONE_TIME, Unclear
from plugins.text.phrases import Phrase

NEEDED = Phrase("To go on I need: {needed}.", "Para continuar necesito: {needed}.")
DIFFER = Phrase(
    "“{words}” and “{length}” do not agree. How long should it be?",
    "«{words}» y «{length}» no coinciden. ¿Cuánto debe durar?",
)
WHOLE_DAY = Phrase("It is for a whole day, not only for “{words}”.", "Es para el día entero, no solo para «{words}».")

_LENGTHS = ("hours", "minutes")
_HALVES = (Phrase("day", "día"), Phrase("time", "hora"))


@dataclass
class Resolver:
    """One object of a draft. Each step may raise `Unclear`."""

    parameters: Sequence[Parameter]
    given: State
    job: Job
    kept: State = field(default_factory=dict)
    """The exact values of the card that is being corrected."""
    exact: State = field(default_factory=dict)
    origins: dict[str, Origin] = field(default_factory=dict)
    """Of the values that were not kept."""
    missing: dict[str, Parameter] = field(default_factory=dict)
    """By their fields."""
    omitted: list[str] = field(default_factory=list)
    _days: dict[str, date] = field(default_factory=dict)
    _clocks: dict[str, Clock] = field(default_factory=dict)
    _range: tuple[str, Clock] | None = None
    """A field that holds a range of times, which gives the length."""

    def run(self) -> State:
        # A range in one field settles another, so days and times go first.
        for parameter in sorted(self.parameters, key=lambda one: (one.kind not in TEMPORAL, one.closes)):
            name, said = parameter.name, [self.given.get(one) for one in parameter.fields]
            if (value := self._value(parameter)) is not None:
                self.exact[name] = value
                if value != self.kept.get(name):
                    self.origins[name] = _origin(parameter)
            elif name in self.kept and (parameter.required or "" not in said):
                self.exact[name] = self.kept[name]
            elif parameter.required or any(said):
                known = {parameter.fields[0]} if name in self._days else set()
                self.missing |= {
                    one: parameter for one in parameter.fields if not self.given.get(one) and one not in known
                }
        return {p.name: self.exact[p.name] for p in self.parameters if p.name in self.exact}

    def wanted(self) -> Unclear:
        labels = [
            f"{p.label} ({_HALVES[p.fields.index(name)](self.job.language)})" if p.kind == "moment" else p.label
            for name, p in self.missing.items()
        ]
        return Unclear(NEEDED(self.job.language, needed=", ".join(labels)), list(self.missing))

    def _value(self, parameter: Parameter) -> Any:
        name = parameter.fields[0]
        said = self.given.get(name)
        if parameter.kind == "date":
            return day.isoformat() if (day := self._day(parameter)[0]) else None
        if parameter.kind in ("time", "moment"):
            return self._instant(parameter)
        if parameter.kind in _LENGTHS:
            return self._length(parameter, said)
        if said in (None, ""):
            return None
        if isinstance(said, list | dict):
            return self._nested(parameter, said)
        if parameter.kind in ("days", "number"):
            return values.typed(parameter, values.amount(parameter, str(said), self.job))
        values.check_addresses(name, str(said), self.job)
        return said

    def _nested(self, parameter: Parameter, said: list[Any] | dict[str, Any]) -> Any:
        if isinstance(said, dict):
            kept = self.kept.get(parameter.name)
            return self._inner(parameter, said, kept if isinstance(kept, dict) else {})
        (item,) = parameter.parts
        drafts = (one if item.kind == "moment" else {item.fields[0]: one} for one in said)
        return [self._inner(parameter, draft, {})[item.name] for draft in drafts]

    def _inner(self, parameter: Parameter, given: State, kept: State) -> State:
        inner = Resolver(parameter.parts, given, self.job, kept)
        try:
            exact = inner.run()
            if inner.missing:
                raise inner.wanted()
        except Unclear as unclear:
            # An option changes a field of the draft itself, and not a part of one.
            raise Unclear(unclear.question.text, parameter.fields, reason=unclear.reason) from unclear
        self.omitted += inner.omitted
        return exact

    def _opener(self, parameter: Parameter) -> Parameter | None:
        alike = (one for one in self.parameters if one.kind == parameter.kind and not one.closes)
        return next(alike, None) if parameter.closes else None

    def _closer(self, parameter: Parameter) -> Parameter | None:
        return next((one for one in self.parameters if self._opener(one) == parameter), None)

    def _day(self, parameter: Parameter) -> tuple[date | None, str | None]:
        """The day that was given or that a range implies, and the half of it that was named."""
        name, opener = parameter.fields[0], self._opener(parameter)
        if not (phrase := str(self.given.get(name) or "")):
            return self._days.get(parameter.name), None
        before = self._before(parameter)
        near = self._days.get(opener.name) if opener else None
        read = values.days(name, phrase, self.job, near or (before and before.date()), closing=opener is not None)
        if read.last != read.first:
            if not (closer := self._closer(parameter)):
                raise Unclear(ONE_DAY(self.job.language, words=phrase), [name])
            self._days[closer.name] = read.last
        if read.part and parameter.kind == "date" and not any(one.kind == "time" for one in self.parameters):
            self.omitted.append(WHOLE_DAY(self.job.language, words=phrase))
        self._days[parameter.name] = read.first
        return read.first, read.part and {"morning": "a", "afternoon": "p"}[read.part]

    def _clock(self, parameter: Parameter, half: str | None) -> Clock | None:
        """The time that was given or that a range implies."""
        name, opener = parameter.fields[-1], self._opener(parameter)
        if not (phrase := str(self.given.get(name) or "")):
            return self._clocks.get(parameter.name)
        read = values.clock(name, phrase, self.job, half)
        if opener:
            start = self._clocks.get(opener.name, read)
            return Clock(read.end or read.start, zone=read.zone or start.zone)
        if read.end and (closer := self._closer(parameter)):
            self._clocks[closer.name] = Clock(read.end, zone=read.zone)
        elif read.end and any(one.kind in _LENGTHS for one in self.parameters):
            self._range = name, read
        elif read.end:
            raise Unclear(ONE_TIME(self.job.language, words=phrase), [name])
        self._clocks[parameter.name] = read
        return read

    def _instant(self, parameter: Parameter) -> str | None:
        opener = self._opener(parameter)
        start = _parsed(self.exact.get(opener.name), self.job) if opener else None
        if (moment := self._lasting(parameter, start) or self._moment(parameter, start)) is None:
            return None
        if parameter.kind == "time":
            local = moment.astimezone(self.job.caller.zone).time()
            return local.isoformat("seconds" if parameter.schema.get("format") else "minutes")
        if start and moment <= start:
            ends = f"{start:%Y-%m-%d %H:%M} – {moment:%Y-%m-%d %H:%M}"
            raise Unclear(BACKWARDS(self.job.language, words=ends), parameter.fields)
        return moment.isoformat()

    def _lasting(self, parameter: Parameter, start: datetime | None) -> datetime | None:
        """An end that is said as a length, or that moves with its corrected start."""
        if not start or not (opener := self._opener(parameter)):
            return None
        phrase = str(self.given.get(parameter.fields[-1]) or "")
        if scan_minutes(phrase) and (minutes := read_minutes(phrase)):
            return start + timedelta(minutes=minutes)
        said = any(map(self.given.get, parameter.fields)) or parameter.name in self._days | self._clocks
        began, ended = self._before(opener), self._before(parameter)
        return start + (ended - began) if began and ended and not said else None

    def _moment(self, parameter: Parameter, start: datetime | None) -> datetime | None:
        before = self._before(parameter)
        day, half = self._day(parameter) if parameter.kind == "moment" else (None, None)
        clock = self._clock(parameter, half)
        if not (day or clock):
            return None
        if parameter.kind == "time":
            # Another zone's hour depends on the day.
            day = next(iter(self._days.values()), self.job.requested_at.date())
        elif day is None and (known := start or before):
            day = self._days[parameter.name] = known.date()
        if clock is None and before:
            clock = Clock(before.time())
        if day is None or clock is None:
            return None
        zone = clock.zone or self.job.caller.zone
        midnight = start is not None and clock.start == time(0) and day == start.date()
        try:
            return moments(day + timedelta(days=midnight), clock.start, zone)[0].astimezone(zone)
        except ImpossibleDate as error:
            raise Unclear(error.say(self.job.language), parameter.fields[-1:]) from error

    def _length(self, parameter: Parameter, said: object) -> Any:
        number = values.amount(parameter, str(said), self.job) if said else None
        if self._range:
            name, clock = self._range
            spanned = values.from_minutes(parameter, (_minute(clock.end or clock.start) - _minute(clock.start)) % 1440)
            if number not in (None, spanned):
                words = str(self.given[name])
                options = [
                    Option(label=words, changes={parameter.fields[0]: ""}),
                    Option(label=str(said), changes={name: values.written_clock(clock.start, clock)}),
                ]
                raise Unclear(DIFFER(self.job.language, words=words, length=said), [name], options)
            number = spanned
        return None if number is None else values.typed(parameter, number)

    def _before(self, parameter: Parameter) -> datetime | None:
        return _parsed(self.kept.get(parameter.name), self.job)


def _origin(parameter: Parameter) -> Origin:
    if parameter.kind in (*TEMPORAL, *_LENGTHS):
        return "code"
    return "employee" if parameter.guarded or parameter.kind == "name" else "model"


def _parsed(value: object, job: Job) -> datetime | None:
    """An exact date, time or moment, on the caller's clock."""
    zone = job.caller.zone
    with suppress(ValueError):
        moment = datetime.fromisoformat(str(value))
        return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
    with suppress(ValueError):
        return datetime.combine(job.requested_at.date(), time.fromisoformat(str(value)), zone)
    return None


def _minute(clock: time) -> int:
    return clock.hour * 60 + clock.minute
