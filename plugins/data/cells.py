"""A database value as JSON holds it, and as a person reads it."""

import json
import math
from dataclasses import dataclass
from datetime import date, datetime, time, tzinfo
from decimal import Decimal
from typing import Any

import asyncpg
from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal, is_currency
from pydantic import JsonValue

from plugins.base import Caller
from plugins.text.phrases import Language, Phrase

CELL_CHARACTERS = 200
DECIMALS = 4
_YES, _NO = Phrase("yes", "sí"), Phrase("no", "no")


def plain(value: Any, zone: tzinfo) -> JsonValue:
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, date | time):
        return local(value, zone).isoformat()
    if isinstance(value, list | tuple | asyncpg.Record):
        return [plain(item, zone) for item in value]
    if isinstance(value, asyncpg.Range):
        return [plain(value.lower, zone), plain(value.upper, zone)]
    if isinstance(value, asyncpg.BitString):
        return value.as_string().replace(" ", "")
    return "\\x" + value.hex() if isinstance(value, bytes) else str(value)


def local(value: date | time, zone: tzinfo) -> date | time:
    aware = isinstance(value, datetime) and value.tzinfo and datetime.min.year < value.year < datetime.max.year  # noqa: DTZ901
    return value.astimezone(zone) if aware and isinstance(value, datetime) else value


def as_text(value: Any, zone: tzinfo) -> str:
    cell = plain(value, zone)
    return "" if cell is None else cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)


@dataclass(frozen=True)
class Formats:
    """The conventions of a language where the caller works."""

    language: Language
    locale: Locale
    zone: tzinfo

    @classmethod
    def of(cls, caller: Caller, language: Language) -> "Formats":
        # English keeps its decimal point everywhere; Spanish has a comma in Madrid and a point in Mexico.
        territory = get_global("zone_territories").get(caller.timezone) if language == "es" else None
        try:
            return cls(language, Locale(language, territory), caller.zone)
        except UnknownLocaleError:
            return cls(language, Locale(language), caller.zone)

    def number(self, value: Decimal | float, unit: str = "") -> str:
        exact = Decimal(str(value))
        if not exact.is_finite() or exact.adjusted() > 20:
            return str(value)
        if is_currency(unit):
            return format_currency(exact, unit, locale=self.locale)
        scale = -int(exact.as_tuple().exponent)
        # A stored amount keeps its own decimals; a quotient is cut short, but never to nothing.
        places = "0" * scale if scale <= DECIMALS else "#" * (DECIMALS - min(exact.adjusted() + 1, 0))
        pattern = "#,##0" + (f".{places[:20]}" if places else "")
        return f"{format_decimal(exact, pattern, locale=self.locale)} {unit}".strip()

    def cell(self, value: Any, unit: str = "", *, label: bool = False) -> str:
        """With `label`, a whole number is a name, such as a year or an id, and takes no separators."""
        if value is None:
            return "—"
        if isinstance(value, bool):
            return (_YES if value else _NO)(self.language)
        if isinstance(value, int | float | Decimal):
            return str(value) if label else self.number(value, unit)
        if isinstance(value, date):
            moment = local(value, self.zone)
            assert isinstance(moment, date)
            clock = f" {moment:%H:%M}" if isinstance(moment, datetime) and moment.time() != time() else ""
            return format_date(moment, "d MMM y", locale=self.locale) + clock
        text = " ".join(as_text(value, self.zone).split())
        return text if len(text) <= CELL_CHARACTERS else text[: CELL_CHARACTERS - 1] + "…"
