"""Where a value may rightly come from: the employee's words, the conversation, or within limits a model."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from plugins.base import Job, Origin, Pending, State
from plugins.language.dates import ImpossibleDate
from plugins.language.quantities import quantities
from plugins.language.words import mentions, words
from plugins.mcp.hearing import ADDRESS, Heard, Speech, chosen
from plugins.mcp.parameters import Parameter

SHORT_REPLY = 3

_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass
class Sources:
    """For one tool and one task. Reading the words may raise `ImpossibleDate`."""

    tool: str
    parameters: Sequence[Parameter]
    writes: bool
    job: Job

    @cached_property
    def text(self) -> str:
        """The task if the employee wrote it, and otherwise their message."""
        job = self.job
        own = any(mentions(message, job.goal) for message in job.words)
        return unicodedata.normalize("NFC", job.goal if own or not job.words else job.words[-1])

    @cached_property
    def asked(self) -> list[Parameter]:
        job = self.job
        names = job.state.get("asked") if job.follows and job.state.get("tool") in self._tools else None
        return [p for p in self.parameters if isinstance(names, list) and p.name in names]

    @cached_property
    def heard(self) -> Heard:
        speech = Speech.of(self.text, self.job, self.parameters)
        return self._replied(speech) | speech.hear(self.parameters)

    @property
    def says_anything(self) -> bool:
        try:
            speech = Speech.of(self.text, self.job)
            return bool(self.heard or (self.asked and (speech.days or speech.clocks)))
        except ImpossibleDate:
            return True

    @cached_property
    def card(self) -> Pending | None:
        """The proposal that this task corrects."""
        cards = [card for card in self.job.pending if card.tool in self._tools]
        return cards[-1] if cards and self.job.follows else None

    @cached_property
    def carried(self) -> State:
        values = self.job.state.get("values") if self.job.follows else None
        earlier = values if isinstance(values, dict) else {}
        card = (
            {k: v for k, v in self.card.arguments.items() if self.card.origins.get(k) != "model"} if self.card else {}
        )
        return card | earlier if self.asked else earlier | card

    def options(self, parameter: Parameter) -> list[Any]:
        """What this message says; or else the conversation, a preference, or an earlier receipt."""
        if parameter.name in self.heard:
            return self.heard[parameter.name]
        if parameter.name in self.carried and not self._half_said(parameter):
            return [self.carried[parameter.name]]
        return next(filter(None, self._recalled(parameter)), [])

    def value(self, parameter: Parameter, drafted: Any) -> tuple[Any, Origin | None]:
        options = self.options(parameter)
        origin: Origin = "code" if parameter.kind in ("date", "time", "moment", "hours", "minutes") else "employee"
        if drafted is not None:
            if matching := [option for option in options if _same(option, drafted)]:
                return matching[0], origin
            if parameter.addresses and all(self._typed(str(leaf)) for leaf in _leaves(drafted)):
                return drafted, "employee"
            if self._believed(parameter, drafted):
                return drafted, "model"
        return (options[0], origin) if len(options) == 1 else (None, None)

    @property
    def _tools(self) -> tuple[str, ...]:
        """A read on the way to a write is about the same thing as that write."""
        return (self.tool,) if self.writes else (self.tool, *self.job.writes)

    def _believed(self, parameter: Parameter, drafted: Any) -> bool:
        """A small model only drafts text. A large one may read as it likes, and choose for a write."""
        explores = self.job.autonomy == "high" and parameter.kind == "choice" and not self.writes
        if self.job.profile == "small" and parameter.kind != "text" and not explores:
            return False
        if not self.writes:
            return True
        return not parameter.guarded and (parameter.kind != "text" or all(map(self._harmless, _leaves(drafted))))

    def _harmless(self, leaf: Any) -> bool:
        """Free text or a nested value holds no address, day or amount that the employee did not give."""
        said = "\n".join(self.job.words)
        numbers = {quantity.value for quantity in quantities(said)}
        if not isinstance(leaf, str):
            return isinstance(leaf, bool) or leaf is None or any(float(number) == leaf for number in numbers)
        days = {day.isoformat() for one in Speech.of(self.text, self.job).days for day in (one.first, one.last)}
        return (
            all(map(self._typed, ADDRESS.findall(leaf)))
            and all(day in days or day in said for day in _ISO_DAY.findall(leaf))
            and all(quantity.value in numbers for quantity in quantities(leaf) if quantity.unit)
        )

    def _typed(self, value: str) -> bool:
        if ADDRESS.fullmatch(value):
            return any(value.lower() in ADDRESS.findall(message.lower()) for message in self.job.words)
        return any(mentions(ADDRESS.sub(" ", message), value) for message in self.job.words)

    def _half_said(self, parameter: Parameter) -> bool:
        """ "On Friday instead" must not keep the old moment in silence."""
        speech = Speech.of(self.text, self.job)
        said = {"moment": speech.days or speech.clocks, "date": speech.days, "time": speech.clocks}
        return bool(said.get(parameter.kind))

    def _replied(self, speech: Speech) -> Heard:
        """What a reply means, given the question: "3" for the hours, or half of a moment."""
        heard: Heard = {}
        if len(self.asked) == 1 and (only := self.asked[0]).kind in ("text", "address"):
            heard[only.name] = [self.text] if only.schema.get("type") == "string" else []
        counts = [p for p in self.asked if p.kind in ("hours", "minutes", "days")]
        if len(counts) == 1 and len(words(self.text)) <= SHORT_REPLY:
            heard[counts[0].name] = [int(n) if n == int(n) else float(n) for n in speech.numbers]
        for parameter in self.parameters:
            if parameter.kind == "moment" and bool(speech.days) != bool(speech.clocks):
                heard |= self._completed(speech, parameter)
        return {name: values for name, values in heard.items() if values}

    def _completed(self, speech: Speech, parameter: Parameter) -> Heard:
        before = self.carried.get(parameter.name) or (self.job.state.get("said") if self.asked else None)
        with suppress(ValueError):
            before = f"{datetime.fromisoformat(str(before)):%Y-%m-%d, %H:%M}"
        earlier = Speech.of(str(before or ""), self.job)
        whole = Speech(
            self.text, self.job, speech.days or earlier.days, speech.clocks or earlier.clocks, speech.minutes, ""
        )
        return {parameter.name: whole.hear(self.parameters).get(parameter.name, [])}

    def _recalled(self, parameter: Parameter) -> Iterator[list[Any]]:
        if not (parameter.required and (self.writes or self.job.writes)):
            return
        if parameter.kind in ("choice", "hours", "minutes") and len(self.job.words) > 1:
            with suppress(ImpossibleDate):
                before = Speech.of(self.job.words[-2], self.job).hear([parameter]).get(parameter.name, [])
                yield before if len(before) == 1 else []
        if parameter.kind == "choice":
            yield from (named for wish in self.job.preferences[::-1] if len(named := _wished(wish, parameter)) == 1)
        if parameter.kind == "reference":
            yield _unspent(self.job.episodes, self.tool, parameter)


def _wished(preference: str, parameter: Parameter) -> list[Any]:
    against = {"no", "not", "never", "nunca", "don", "dont", "avoid", "evita", "hate", "odio"}
    return [] if against & set(words(preference)) else chosen(preference, parameter)


def _unspent(episodes: Sequence[tuple[str, str]], tool: str, parameter: Parameter) -> list[Any]:
    """The references of earlier receipts on which this tool has not been used."""
    spent = {reference for used, reference in episodes if used == tool}
    references = list(dict.fromkeys(reference for _, reference in episodes[::-1] if reference not in spent))
    return [int(one) for one in references if one.isdecimal()] if parameter.numeric else references


def _same(option: Any, drafted: Any) -> bool:
    if isinstance(option, str) and isinstance(drafted, str):
        with suppress(ValueError):
            ours, theirs = datetime.fromisoformat(option), datetime.fromisoformat(drafted)
            return ours == theirs or ours.replace(tzinfo=None) == theirs
        return option.casefold() == drafted.casefold()
    return bool(option == drafted) and not isinstance(drafted, bool)


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _leaves(item)
    else:
        yield value
