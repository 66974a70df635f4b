"""The dates that a document, a mail or an answer writes out, whatever day it is read on."""

from contextlib import suppress
from datetime import date
from itertools import pairwise

from plugins.language.days.mentions import Mention, find_mentions
from plugins.language.days.ranges import AND, UNTIL
from plugins.text.words import fold


def calendar_days(text: str) -> set[tuple[int, int]]:
    """The month and day of each date: both ends of "3 to 14 May", and both readings of 03/04/2026."""
    text = fold(text)
    mentions = _mentions(text)
    days = {(one.month, one.day) for one in mentions} | {(one.day, one.month) for one in mentions if one.swappable}
    for left, right in pairwise(mentions):
        joined = any(gap.fullmatch(text, left.end, right.start) for gap in (UNTIL, AND))
        if joined and (left.day or 0) < (right.day or 0):
            days |= {(left.month or right.month, left.day), (right.month or left.month, right.day)}
    return {(month, day) for month, day in days if month and day and month <= 12 and day <= 31}


def first_date(text: str) -> date | None:
    """With its whole year, and a day that cannot be mistaken for the month."""
    text = fold(text)
    for one in _mentions(text):
        if one.year and one.month and one.day and not one.swappable and f"{one.year:04}" in text[one.start : one.end]:
            with suppress(ValueError):
                return date(one.year, one.month, one.day)
    return None


def _mentions(text: str) -> list[Mention]:
    return find_mentions(text, date.min, False, "prose")
