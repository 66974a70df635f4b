"""The amounts that a weak model may choose among: the employee's, the figures found, and those in quoted rules."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from babel.units import format_unit

from app.core.blackboard import Blackboard
from app.core.quotes import sentences
from app.team.checking.arithmetic import MAX_VALUE, amount, rounded
from plugins.base import Finding
from plugins.language.days.prose import calendar_days
from plugins.language.quantities import is_money, same_unit, unit_of, written
from plugins.text.phrases import Language

MAX_AMOUNTS = 8
SCOPE_WORDS = 6
YEARS = range(1990, 2100)

_CLAUSE_END = re.compile(r"[,.;:|()?!\n\d]")
_MEASURES = {unit: f"duration-{unit[:-1]}" for unit in ("minutes", "hours", "days", "weeks", "months", "years")}
_MEASURES["km"] = "length-kilometer"


@dataclass(frozen=True)
class Amount:
    value: Decimal
    unit: str
    text: str
    """As the model reads it, and copies it."""
    context: str = ""
    """A figure's label, or the sentence that a rule's amount stands in."""
    after: str = ""
    """The rest of its clause, such as "per night"."""
    finding: Finding | None = None
    """None for the employee's own."""

    @property
    def money(self) -> bool:
        return is_money(self.unit)

    def comparable(self, other: "Amount") -> bool:
        """The employee's bare "30k" takes the other's unit."""
        bare = any(not each.unit and each.finding is None for each in (self, other))
        return bare or same_unit(self.unit, other.unit)


def in_text(text: str, finding: Finding | None = None) -> list[Amount]:
    """Every number that is not a year or a day of a month."""
    found = []
    for each in written(text):
        value, unit = each.quantity.value, each.quantity.unit
        if each.start and text[each.start - 1].isalpha():
            continue  # a name, such as Q4
        days = calendar_days(text[max(each.start - 12, 0) : each.end + 15])
        if abs(value) >= MAX_VALUE or (not unit and (value in YEARS or any(day == value for _, day in days))):
            continue
        clause = _CLAUSE_END.split(text[each.end : each.end + 80])[0].split()
        after = " ".join(clause) if len(clause) <= SCOPE_WORDS else ""
        found.append(Amount(value, unit, " ".join(text[each.start : each.end].split()), text, after, finding))
    return found


def figures(findings: Sequence[Finding], language: Language) -> list[Amount]:
    found = {
        (figure.label, figure.value): Amount(
            figure.value, unit, spoken(figure.value, unit, language).replace("\u00a0", " "), figure.label, "", finding
        )
        for finding in findings
        for figure in finding.figures
        for unit in [unit_of(figure.unit)]
        if abs(figure.value) < MAX_VALUE
    }
    return list(found.values())[:MAX_AMOUNTS]


def rules(findings: Sequence[Finding], board: Blackboard) -> list[Amount]:
    """Only a document sets a rule: an amount in a mail is no limit."""
    quoted = (f for f in findings if f.author == "quote" and board.evidence(f.evidence[0]).kind == "document")
    found = (each for finding in quoted for part in sentences(finding.statement) for each in in_text(part, finding))
    return [each for each in found if each.unit][: 2 * MAX_AMOUNTS]


def spoken(value: Decimal, unit: str, language: Language) -> str:
    if unit in _MEASURES:
        return format_unit(rounded(value, 2), _MEASURES[unit], "short" if unit == "km" else "long", locale=language)
    return amount(value, unit, language)
