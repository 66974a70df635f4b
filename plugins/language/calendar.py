"""Stepping through the calendar."""

from calendar import monthrange
from datetime import date, timedelta

DAY, WEEK = timedelta(days=1), timedelta(days=7)


def monday(day: date) -> date:
    return day - day.weekday() * DAY


def month_of(day: date, ahead: int = 0) -> tuple[date, date]:
    year, month = divmod(day.year * 12 + day.month - 1 + ahead, 12)
    return date(year, month + 1, 1), date(year, month + 1, monthrange(year, month + 1)[1])


def add_months(day: date, count: int) -> date:
    """A month after 31 January is the last of February."""
    first, last = month_of(day, count)
    return first.replace(day=min(day.day, last.day))


def moved(day: date, count: int, unit: str) -> date:
    """So many days, weeks or months on."""
    return add_months(day, count) if unit == "month" else day + count * (WEEK if unit == "week" else DAY)
