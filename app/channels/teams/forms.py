"""The form in which a proposal is edited, and the changes that come back from it.

It has no Approve button: what was typed becomes a new proposal, which is shown before it can be approved.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, tzinfo

from pydantic import JsonValue

from app.channels.teams import wording
from app.channels.teams.elements import Card, Element, box, button, card, clipped, title
from app.core.results import Proposal
from plugins.base import State
from plugins.text.phrases import Language

Typed = Mapping[str, object]

MAX_PROBLEM = 500
_PROSE = ("body", "note", "comment", "message", "text")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d.*")


@dataclass(frozen=True)
class _Field:
    """Text, unless a subclass knows better."""

    id: str
    label: str
    value: JsonValue
    multiline: bool = False

    def inputs(self) -> list[Element]:
        shown = "" if self.value is None else str(self.value)
        return [self._input("Text", shown, isMultiline=self.multiline or "\n" in shown)]

    def read(self, typed: Typed) -> JsonValue:
        written = _typed(typed, self.id)
        return written if written or isinstance(self.value, str) else None

    def _input(self, kind: str, value: str, **options: object) -> Element:
        return {"type": f"Input.{kind}", "id": self.id, "label": self.label, "value": value, **options}


@dataclass(frozen=True, kw_only=True)
class _List(_Field):
    items: list[str]
    hint: str

    def inputs(self) -> list[Element]:
        return [self._input("Text", ", ".join(self.items), placeholder=self.hint)]

    def read(self, typed: Typed) -> JsonValue:
        return [item for part in re.split("[,;\n]", _typed(typed, self.id)) if (item := part.strip())]


@dataclass(frozen=True, kw_only=True)
class _Choice(_Field):
    titles: dict[str, str]

    def inputs(self) -> list[Element]:
        choices = [{"title": shown, "value": value} for value, shown in self.titles.items()]
        return [self._input("ChoiceSet", str(self.value or wording.NONE), choices=choices)]

    def read(self, typed: Typed) -> JsonValue:
        return chosen if (chosen := _typed(typed, self.id)) not in ("", wording.NONE) else None


@dataclass(frozen=True, kw_only=True)
class _Series(_Field):
    """Its days of the week have no input, and stay for as long as it repeats as often."""

    language: Language

    def inputs(self) -> list[Element]:
        rule = self.value if isinstance(self.value, dict) else {}
        every = "workday" if rule.get("every") == "day" and rule.get("weekdays") else rule.get("every")
        titles = {name: phrase(self.language) for name, phrase in wording.FREQUENCIES.items()}
        details = (
            _Field(f"{self.id}_{name}", label(self.language), None)._input(
                "Date" if name == "until" else "Text", str(rule.get(name) or "")
            )
            for name, label in wording.SERIES.items()
        )
        return [*_Choice(self.id, self.label, every, titles=titles).inputs(), *details]

    def read(self, typed: Typed) -> JsonValue:
        if (every := _typed(typed, self.id)) in ("", wording.NONE):
            return None
        kept = self.value if isinstance(self.value, dict) and every == self.inputs()[0]["value"] else {}
        return kept | {"every": every} | {name: _typed(typed, f"{self.id}_{name}") or None for name in wording.SERIES}


class _Switch(_Field):
    def inputs(self) -> list[Element]:
        return [{"type": "Input.Toggle", "id": self.id, "title": self.label, "value": str(self.value).lower()}]

    def read(self, typed: Typed) -> JsonValue:
        return _typed(typed, self.id).lower() == "true"


class _Day(_Field):
    def inputs(self) -> list[Element]:
        return [self._input("Date", str(self.value))]


@dataclass(frozen=True, kw_only=True)
class _Moment(_Field):
    local: datetime

    def inputs(self) -> list[Element]:
        time = {"type": "Input.Time", "id": f"{self.id}_time", "value": f"{self.local:%H:%M}", "spacing": "Small"}
        return [self._input("Date", self.local.date().isoformat()), time]

    def read(self, typed: Typed) -> JsonValue:
        written = f"{_typed(typed, self.id)}T{_typed(typed, f'{self.id}_time')}"
        try:
            return datetime.fromisoformat(written).replace(tzinfo=self.local.tzinfo).isoformat()
        except ValueError:
            return written  # The action's own validation names what is wrong with it.


def form_card(proposal: Proposal, zone: tzinfo, typed: Typed | None = None, problem: str | None = None) -> Card:
    """After a `problem`, what was `typed` is kept."""
    inputs = [element for _, field in _fields(proposal, zone) for element in field.inputs()]
    if typed is not None:
        inputs = [element | {"value": _typed(typed, element["id"])} for element in inputs]
    complaint = [box("attention", clipped(problem, MAX_PROBLEM))] if problem else []
    actions = [
        button(wording.SAVE(proposal.language), "save", proposal.id, style="positive"),
        button(wording.CANCEL(proposal.language), "show", proposal.id, associatedInputs="none"),
    ]
    return card([*title(proposal.preview.title), *complaint, *inputs], actions)


def changes(proposal: Proposal, zone: tzinfo, typed: Typed) -> State:
    """Only what the person changed: a value that the form cannot show exactly stays as it was."""
    return {
        name: field.read(typed)
        for name, field in _fields(proposal, zone)
        if field.read(typed) != field.read({element["id"]: element["value"] for element in field.inputs()})
    }


def _fields(proposal: Proposal, zone: tzinfo) -> Iterator[tuple[str, _Field]]:
    for name in proposal.editable:
        if field := _field(name, proposal.arguments.get(name), zone, proposal.language):
            yield name, field


def _field(name: str, value: JsonValue, zone: tzinfo, language: Language) -> _Field | None:
    """None for a nested value, which no input can hold."""
    known = wording.FIELDS.get(name)
    common = (f"field_{name}", known(language) if known else re.sub(r"[\W_]+", " ", name).capitalize(), value)
    if isinstance(value, bool):
        return _Switch(*common)
    if name == "recurrence" and (value is None or (isinstance(value, dict) and "every" in value)):
        return _Series(*common, language=language)
    if (options := wording.OPTIONS.get(name)) and value in (None, *options):
        titles = {option: phrase(language) for option, phrase in options.items()}
        return _Choice(*common, titles=titles)
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return _List(*common, items=list(map(str, value)), hint=wording.SEVERAL(language))
    if isinstance(value, list | dict):
        return None
    with suppress(ValueError, OverflowError):
        if isinstance(value, str) and name not in _PROSE and _MOMENT.fullmatch(value):
            moment = datetime.fromisoformat(value)
            return _Moment(*common, local=moment.astimezone(zone) if moment.tzinfo else moment)
        if isinstance(value, str) and name not in _PROSE and _DAY.fullmatch(value) and date.fromisoformat(value):
            return _Day(*common)
    return _Field(*common, multiline=name in _PROSE)


def _typed(typed: Typed, key: str) -> str:
    """Teams leaves an empty input out, and its clients differ in their line breaks."""
    value = typed.get(key)
    return "" if value is None else re.sub(r"\r\n?", "\n", str(value)).strip()
