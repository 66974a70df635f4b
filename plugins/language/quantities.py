"""The numbers and dates in a text, whichever way they are written: "1.250,50 €" is 1250.5 euros."""

import re
from dataclasses import dataclass
from decimal import Decimal

from plugins.language.lexicon import MONTHS
from plugins.text.words import fold, words

# "One", "un" and "once" are left out: far more often they are not numbers.
_SPELT = (
    "2 two dos|3 three tres|4 four cuatro|5 five cinco|6 six seis|7 seven siete|8 eight ocho|9 nine nueve|10 ten diez|"
    "11 eleven|12 twelve doce|13 thirteen trece|14 fourteen catorce|15 fifteen quince|16 sixteen dieciseis|"
    "17 seventeen diecisiete|18 eighteen dieciocho|19 nineteen diecinueve|20 twenty veinte|21 veintiuno veintiun|"
    "22 veintidos|23 veintitres|24 veinticuatro|25 veinticinco|26 veintiseis|27 veintisiete|28 veintiocho|"
    "29 veintinueve|30 thirty treinta|40 forty cuarenta|50 fifty cincuenta|60 sixty sesenta|70 seventy setenta|"
    "80 eighty ochenta|90 ninety noventa|100 cien"
)
_WORDS = {word: int(entry.split()[0]) for entry in _SPELT.split("|") for word in entry.split()[1:]}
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
    rf"(?P<value>\d{{1,3}}(?: \d{{3}})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*|\b(?:{'|'.join(_WORDS)})\b)"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?(?:\s?(?:de )?(?P<after>{_UNIT}))?"
)
_NAMES = "|".join(MONTHS)
_ISO_DATE = re.compile(r"\b(\d{4})-(\d\d)-(\d\d)(?!\d)")
_DAY_FIRST = re.compile(rf"\b(\d\d?)(?:st|nd|rd|th)? (?:de |of )?({_NAMES})\b")
_MONTH_FIRST = re.compile(rf"\b({_NAMES})\.? (\d\d?)(?:st|nd|rd|th)?\b")
_NTH = r"(\d\d?)(?:st|nd|rd|th)?"
_UNTIL = (
    r"(?: ?[-–—] ?| (?:to|through|until|till|and|al?|hasta|y) )(?:the |el )?"
    r"(?:(?:dia|lunes|martes|miercoles|jueves|viernes|sabado|domingo|[a-z]{3,6}day) (?:the )?)?"
)
# A stretch names its month once. In "March 3 to 14 May" each end has its own.
_MONTH_LAST = re.compile(rf"(?:\b({_NAMES})\.? )?(?<![\w:/.,-]){_NTH}{_UNTIL}{_NTH} (?:de |of )?({_NAMES})\b")
_MONTH_LEADS = re.compile(
    rf"\b({_NAMES})\.? {_NTH}{_UNTIL}{_NTH}\b(?![:/]|[.,]\d| ?(?:{_UNIT}|[ap]m\b)| (?:de |of )?(?:{_NAMES})\b)"
)
_SLASHED = re.compile(r"\b(\d\d?)/(\d\d?)/(\d{4})\b")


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
    # Folded letter by letter, so that the places are those of the text itself.
    return _read("".join(fold(letter)[:1] or " " for letter in text))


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


def calendar_days(text: str) -> set[tuple[int, int]]:
    """The month and day of each date: both ends of "3 to 14 May", and both readings of 03/04/2026."""
    text = fold(text)
    days = {(int(month), int(day)) for _, month, day in _ISO_DATE.findall(text)}
    days |= {(MONTHS[month], int(day)) for day, month in _DAY_FIRST.findall(text)}
    days |= {(MONTHS[month], int(day)) for month, day in _MONTH_FIRST.findall(text)}
    for own, first, last, month in _MONTH_LAST.findall(text):
        days |= {(MONTHS[month], int(first))} if not own and int(first) < int(last) else set()
    for month, first, last in _MONTH_LEADS.findall(text):
        days |= {(MONTHS[month], int(last))} if int(first) < int(last) else set()
    for first, second, _ in _SLASHED.findall(text):
        days |= {(int(first), int(second)), (int(second), int(first))}
    return {(month, day) for month, day in days if 1 <= month <= 12 and 1 <= day <= 31}
