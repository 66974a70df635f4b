"""Days and times as the employee reads them."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from babel.dates import format_date

from plugins.text.phrases import Language, Phrase

_ALL_DAY = Phrase("{days}, all day", "{days}, todo el día")


def day(value: date, language: Language) -> str:
    return format_date(value, "EEE d MMM y", locale=language)


def days(first: date, last: date, language: Language) -> str:
    return day(first, language) if first == last else f"{day(first, language)} – {day(last, language)}"


def moment(value: datetime, zone: ZoneInfo, language: Language) -> str:
    local = value.astimezone(zone)
    return f"{day(local, language)}, {local:%H:%M}"


def period(start: datetime, end: datetime, zone: ZoneInfo, language: Language, all_day: bool = False) -> str:
    first, last = start.astimezone(zone), end.astimezone(zone)
    if all_day:
        return _ALL_DAY(language, days=days(first.date(), last.date() - timedelta(days=1), language))
    until = f"–{last:%H:%M}" if first.date() == last.date() else f" – {moment(last, zone, language)}"
    return moment(first, zone, language) + until


def zoned(start: datetime, end: datetime, zone: ZoneInfo, language: Language, all_day: bool = False) -> str:
    offset = f"{start.astimezone(zone):%z}"
    return f"{period(start, end, zone, language, all_day)} ({zone.key}, UTC{offset[:3]}:{offset[3:5]})"


def capital(text: str) -> str:
    first = text.split(" ", 1)[0]
    return text[:1].upper() + text[1:] if first.islower() and "@" not in first and "/" not in first else text


def one_line(text: str, limit: int) -> str:
    """Cut at a word."""
    line = " ".join("".join(" " if c < " " or c == "\x7f" else c for c in text).split())
    return line if len(line) <= limit else line[: limit - 1].rsplit(" ", 1)[0].rstrip(",;:") + "…"
