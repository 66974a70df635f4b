"""The numbers in a text, whichever way they are written: "1.250,50 €" is 1250.5 euros."""

import re
from dataclasses import dataclass
from decimal import Decimal

from plugins.language.lexicon import CARDINALS, either
from plugins.text.words import aligned, fold, words

# "One", "uno" and "once" are left out: far more often they are not numbers.
_WORDS = {word: value for word, value in CARDINALS.items() if value > 1 and word != "once"}
_SCALES = {
    **dict.fromkeys(("k", "thousand", "mil"), 10**3),
    **dict.fromkeys(("million", "millon", "millones"), 10**6),
    "billion": 10**9,
}
_UNITS = {
    **dict.fromkeys(("€", "eur", "euro", "euros"), "EUR"),
    **dict.fromkeys(("usd", "dollars", "dolares"), "USD"),
    **dict.fromkeys(("£", "gbp", "pounds", "libras"), "GBP"),
    "$": "$",
    "pesos": "pesos",
    "mxn": "MXN",
    "clp": "CLP",
    **dict.fromkeys(("%", "percent", "por ciento"), "%"),
    **dict.fromkeys(("minutes", "minute", "minutos", "minuto"), "minutes"),
    **dict.fromkeys(("hours", "hour", "horas", "hora"), "hours"),
    **dict.fromkeys(("days", "day", "dias", "dia"), "days"),
    **dict.fromkeys(("weeks", "week", "semanas", "semana"), "weeks"),
    **dict.fromkeys(("months", "month", "meses", "mes"), "months"),
    **dict.fromkeys(("years", "year", "anos", "ano"), "years"),
    **dict.fromkeys(("nights", "night", "noches", "noche"), "nights"),
    **dict.fromkeys(("people", "person", "personas", "persona", "comensales", "comensal"), "people"),
    **dict.fromkeys(("km", "kms", "kilometres", "kilometre", "kilometers", "kilometer"), "km"),
    **dict.fromkeys(("kilometros", "kilometro"), "km"),
}
# A sign or a word that several currencies share.
_COULD_BE = {"$": {"USD", "MXN", "CLP", "pesos"}, "pesos": {"MXN", "CLP"}}
_UNIT = "|".join(rf"{unit}\b" if unit[-1].isalpha() else re.escape(unit) for unit in _UNITS)
_NUMBER = re.compile(
    rf"(?P<minus>(?<![\w.,])(?<!\d )[-−])?(?:(?P<before>[€$£]|\b(?:eur|usd|mxn))\s?)?"
    rf"(?P<value>\d{{1,3}}(?: \d{{3}})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*|\b(?:{either(_WORDS)})\b)"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?(?:\s?(?:de )?(?P<after>{_UNIT}))?"
)
_ISO_DATE = re.compile(r"\b(\d{4})-(\d\d)-(\d\d)(?!\d)")


@dataclass(frozen=True)
class Quantity:
    value: Decimal
    unit: str = ""
    """A currency (`$` is any dollar or peso), `%`, a unit of time, `nights`, `people`, `km`, or empty."""

    def matches(self, other: "Quantity") -> bool:
        return self.value == other.value and (same_unit(self.unit, other.unit) or not (self.unit and other.unit))

    def __str__(self) -> str:
        return f"{self.value:f} {self.unit}".strip()


@dataclass(frozen=True)
class Written:
    """A quantity and where it stands in its text."""

    quantity: Quantity
    start: int
    end: int


def unit_of(name: str) -> str:
    return _UNITS.get(fold(name), name)


def units_named(text: str) -> set[str]:
    return {_UNITS[word] for word in words(text) if word in _UNITS}


def same_unit(first: str, second: str) -> bool:
    return first == second or first in _COULD_BE.get(second, ()) or second in _COULD_BE.get(first, ())


def is_money(unit: str) -> bool:
    return unit in _COULD_BE or (len(unit) == 3 and unit.isupper())


def quantities(text: str) -> list[Quantity]:
    return [found.quantity for found in _read(_ISO_DATE.sub(r"\1; \2; \3", fold(text)))]


def written(text: str) -> list[Written]:
    return _read(aligned(text))


def _read(folded: str) -> list[Written]:
    found = []
    for match in _NUMBER.finditer(folded):
        factor = _SCALES.get(match["scale"], 1) * (-1 if match["minus"] else 1)
        unit = _UNITS.get(match["before"] or match["after"], "")
        if unit == "$" and _UNITS.get(match["after"]) in _COULD_BE["$"]:
            unit = _UNITS[match["after"]]
        found += [Written(Quantity(value * factor, unit), *match.span()) for value in _values(match["value"])]
    return found


def _values(token: str) -> list[Decimal]:
    """Three digits after a lone separator are thousands. A token that is no number, such as 4.2.1, gives its parts."""
    if token in _WORDS:
        return [Decimal(_WORDS[token])]
    if re.fullmatch(r"[1-9]\d{0,2}([., ])\d{3}(?:\1\d{3})*", token):
        return [Decimal(re.sub(r"\D", "", token))]
    if match := re.fullmatch(r"(\d+|\d{1,3}(?:[., ]\d{3})+)[.,](\d+)", token):
        return [Decimal(re.sub(r"\D", "", match[1]) + "." + match[2])]
    return [Decimal(part) for part in re.findall(r"\d+", token)]
