"""Times at which several people are all at work and free."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from plugins.office.records import Schedule
from plugins.office.writes import Availability

Period = tuple[datetime, datetime]

STEP = timedelta(minutes=15)
_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)


def next_step(moment: datetime) -> datetime:
    return moment.astimezone(UTC) + (_EPOCH - moment) % STEP


def is_busy(schedule: Schedule, start: datetime, end: datetime) -> bool:
    return any(begins < end and start < ends for begins, ends in schedule.busy)


def is_working(schedule: Schedule, start: datetime, end: datetime, zone: ZoneInfo) -> bool:
    """`zone` stands in for a schedule that names none."""
    zone = ZoneInfo(schedule.timezone) if schedule.timezone else zone
    first, last = start.astimezone(zone), end.astimezone(zone)
    within = schedule.opens <= first.time() and last.time() <= schedule.closes
    return within and first.date() == last.date() and first.weekday() in schedule.weekdays


def without(schedule: Schedule, own: Period) -> Schedule:
    """The schedule once a meeting has left its place."""
    busy = list(schedule.busy)
    if own in busy:
        busy.remove(own)
    return schedule.model_copy(update={"busy": tuple(busy)})


def free_starts(
    schedules: Iterable[Schedule], periods: Iterable[Period], length: timedelta, zone: ZoneInfo
) -> Iterator[datetime]:
    """Every quarter of an hour at which the meeting could start, in UTC."""
    everyone = list(schedules)
    for opens, closes in periods:
        start = next_step(opens)
        while (end := start + length) <= closes:
            if all(is_working(one, start, end, zone) and not is_busy(one, start, end) for one in everyone):
                yield start
            start += STEP


def stretches(starts: Iterable[datetime], length: timedelta) -> list[Period]:
    """Neighbouring starts, joined."""
    found: list[Period] = []
    for start in starts:
        if found and start + length - STEP == found[-1][1]:
            found[-1] = found[-1][0], start + length
        else:
            found.append((start, start + length))
    return found


def availability(schedules: Mapping[str, Schedule], start: datetime, end: datetime, zone: ZoneInfo) -> Availability:
    busy = tuple(address for address, one in schedules.items() if is_busy(one, start, end))
    off_hours = tuple(address for address, one in schedules.items() if not is_working(one, start, end, zone))
    free = tuple(address for address in schedules if address not in busy)
    return Availability(start=start, end=end, free=free, busy=busy, off_hours=off_hours)
