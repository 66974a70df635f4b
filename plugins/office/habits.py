"""What the employee's standing wishes say about meetings and mail. The newest one counts."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import time

from plugins.language.dates import ImpossibleDate
from plugins.language.lengths import find_minutes, plain
from plugins.language.times import find_times

NOON = time(14)

_MEETINGS = re.compile(r"\b(?:meet\w*|calls?|reuni\w+|llamadas?|citas?)\b")
_AGAINST = re.compile(r"\b(?:no|not|never|nunca|nada|avoid|evita\w*|hate|odio)\b|n['’]t\b")
_LIMIT = re.compile(r"\b(?:(before|antes de)|after|despues de|a partir de) (?:las? )?(.+)")
_PART = re.compile(r"\b(?:(mornings?|mananas?)|afternoons?|tardes?)\b")
_SIGNATURE = re.compile(r"\b(?:sign|firma\w*|firmo)\b.{0,60}?\b(?:as|with|como|con) ")


def honours(preference: str) -> bool:
    """Whether code can act on this wish, with no model's help."""
    return any(habit([preference]) for habit in (usual_minutes, usual_hours, signature))


def signature(preferences: Sequence[str]) -> str | None:
    for wish in reversed(preferences):
        if match := _SIGNATURE.search(plain(wish)):
            return wish[match.end() :].strip(" .\"“”«»'") or None
    return None


def _about_meetings(preferences: Sequence[str]) -> Iterator[str]:
    return (flat for wish in reversed(preferences) if _MEETINGS.search(flat := plain(wish)))


def usual_minutes(preferences: Sequence[str]) -> int | None:
    lengths = (find_minutes(wish) for wish in _about_meetings(preferences) if not _AGAINST.search(wish))
    return next(filter(None, lengths), None)


def usual_hours(preferences: Sequence[str]) -> tuple[time, time] | None:
    for wish in _about_meetings(preferences):
        if found := _boundary(wish):
            boundary, before = found
            return (time.min, boundary) if before != bool(_AGAINST.search(wish)) else (boundary, time.max)
    return None


def _boundary(wish: str) -> tuple[time, bool] | None:
    """A time, and whether the wish speaks of what comes before it."""
    with suppress(ImpossibleDate):
        if (limit := _LIMIT.search(wish)) and (clocks := find_times(f"at {limit[2]}")):
            return clocks[0].start, bool(limit[1])
    part = _PART.search(wish)
    return (NOON, bool(part[1])) if part else None
