"""Months, weekdays and numbers in both languages, without case or accents, and how lists are joined."""

import re
from collections.abc import Iterable, Mapping

from babel import Locale
from babel.lists import format_list

from plugins.text.phrases import Language
from plugins.text.words import fold

_LOCALES = (Locale("es"), Locale("en"))


def _numbered(tables: Iterable[Mapping[int, str]]) -> dict[str, int]:
    return {fold(name): number for table in tables for number, name in table.items()}


FULL_MONTHS = _numbered(locale.months["format"]["wide"] for locale in _LOCALES) | {"setiembre": 9}
MONTHS = FULL_MONTHS | _numbered(locale.months["format"]["abbreviated"] for locale in _LOCALES)
FULL_WEEKDAYS = _numbered(locale.days["format"]["wide"] for locale in _LOCALES)
# The other short forms are words too: "mar", "sat", "sun".
WEEKDAYS = FULL_WEEKDAYS | {"mon": 0, "tues": 1, "tue": 1, "wed": 2, "thurs": 3, "thu": 3, "fri": 4}


def counted(names: str, first: int = 1, step: int = 1) -> dict[str, int]:
    """Commas part the numbers, and bars the ways of saying one."""
    return {name: first + step * at for at, ways in enumerate(names.split(",")) for name in ways.strip().split("|")}


CARDINALS = {
    **counted(
        """one|uno, two|dos, three|tres, four|cuatro, five|cinco, six|seis, seven|siete, eight|ocho, nine|nueve,
        ten|diez, eleven|once, twelve|doce, thirteen|trece, fourteen|catorce, fifteen|quince, sixteen|dieciseis,
        seventeen|diecisiete, eighteen|dieciocho, nineteen|diecinueve, twenty|veinte, veintiuno|veintiun, veintidos,
        veintitres, veinticuatro, twenty-five|twenty five|veinticinco, veintiseis, veintisiete, veintiocho,
        veintinueve"""
    ),
    **counted(
        "thirty|treinta, forty|cuarenta, fifty|cincuenta, sixty|sesenta, seventy|setenta, eighty|ochenta, "
        "ninety|noventa, cien",
        first=30,
        step=10,
    ),
    **counted("forty-five|forty five|cuarenta y cinco", first=45),
}
NUMBERS = CARDINALS | counted("a|an|un|una, a couple of|un par de")
"""With the words that are numbers only before a unit."""
ORDINALS = counted(
    """first|1st|primer|primero|primera|1er|1o, second|2nd|segundo|segunda|2o|2do,
    third|3rd|tercer|tercero|tercera|3er|3o, fourth|4th|cuarto|cuarta|4o|4to"""
)
PLACES = ORDINALS | counted("last|ultimo|ultima", first=-1)
"""Of a week or a weekday in its month."""


def either(names: Iterable[str]) -> str:
    """A pattern for any of them, which prefers the longest."""
    return "|".join(sorted(names, key=len, reverse=True))


def listed(items: Iterable[str], language: Language, *, choice: bool = False) -> str:
    joined = format_list(list(items), "or" if choice else "standard", locale=language)
    # Babel lacks the rule that makes "Ana y Itzel" into "Ana e Itzel".
    return re.sub(r" y (?=[Hh]?[IiÍí][^aeou])(?!.* y )", " e ", joined) if language == "es" else joined
