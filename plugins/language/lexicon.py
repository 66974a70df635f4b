"""The names of months and weekdays in both languages, without case or accents, and how lists are joined."""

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


def listed(items: Iterable[str], language: Language, *, choice: bool = False) -> str:
    joined = format_list(list(items), "or" if choice else "standard", locale=language)
    # Babel lacks the rule that makes "Ana y Itzel" into "Ana e Itzel".
    return re.sub(r" y (?=[Hh]?[IiÍí][^aeou])(?!.* y )", " e ", joined) if language == "es" else joined
