"""Exchange's time zones as IANA ones."""

import calendar
from datetime import date, datetime, time, timedelta, timezone
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from babel.core import get_global
from msgraph.generated.models.custom_time_zone import CustomTimeZone
from msgraph.generated.models.day_of_week import DayOfWeek
from msgraph.generated.models.standard_time_zone_offset import StandardTimeZoneOffset
from msgraph.generated.models.time_zone_base import TimeZoneBase

WEEK = [DayOfWeek(name) for name in ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")]

Offsets = tuple[tuple[date, timedelta], ...]


@cache
def named(name: str | None) -> str | None:
    """The IANA name of a Windows or IANA zone."""
    found: str | None = get_global("windows_zone_mapping").get(name or "", name)
    return found if found in _known() else None


def of_hours(zone: TimeZoneBase | None, preferred: str, year: int) -> str | None:
    """A customised zone has only offsets. It becomes the zone that keeps them best, which on a tie is `preferred`."""
    if isinstance(zone, CustomTimeZone) and zone.bias is not None and not named(zone.name):
        return _closest(_offsets(zone, year), preferred)
    return named(zone.name if zone else None)


@cache
def in_windows(name: str, year: int) -> str:
    """Graph promises only Windows' names. This one keeps the same clock as the IANA zone."""
    zone, windows = ZoneInfo(name), {named(one): str(one) for one in get_global("windows_zone_mapping")}
    days = (date.fromisocalendar(year, week, 3) for week in range(1, 53))
    offsets = tuple((day, datetime.combine(day, time(12), zone).utcoffset() or timedelta()) for day in days)
    return windows[name if name in windows else _closest(offsets, "Etc/UTC")]


def _offsets(zone: CustomTimeZone, year: int) -> Offsets:
    """On each Wednesday, when no clock changes. A bias is the minutes to add to reach UTC."""
    summer, winter = _change(zone.daylight_offset, year), _change(zone.standard_offset, year)
    saving = (zone.daylight_offset and zone.daylight_offset.daylight_bias) or 0

    def offset(day: date) -> timedelta:
        saves = summer and winter and (summer <= day < winter if summer < winter else not winter <= day < summer)
        return -timedelta(minutes=(zone.bias or 0) + (saving if saves else 0))

    return tuple((day, offset(day)) for day in (date.fromisocalendar(year, week, 3) for week in range(1, 53)))


def _change(rule: StandardTimeZoneOffset | None, year: int) -> date | None:
    """The fifth such weekday of a month is its last."""
    if not (rule and rule.month and rule.day_occurrence and rule.day_of_week):
        return None
    weekday = WEEK.index(rule.day_of_week)
    days = [week[weekday] for week in calendar.monthcalendar(year, rule.month) if week[weekday]]
    return date(year, rule.month, days[: rule.day_occurrence][-1])


@lru_cache(maxsize=256)
def _closest(offsets: Offsets, preferred: str) -> str:
    def distance(name: str) -> timedelta:
        noons = (
            (datetime.combine(day, time(12), ZoneInfo(name)), datetime.combine(day, time(12), timezone(offset)))
            for day, offset in offsets
        )
        return sum((abs(there - here) for there, here in noons), timedelta())

    return min([preferred, *filter(None, map(named, get_global("windows_zone_mapping")))], key=distance)


@cache
def _known() -> set[str]:
    return available_timezones()
