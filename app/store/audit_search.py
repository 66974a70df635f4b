"""The audit trail as an auditor asks for it."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from datetime import UTC, date, datetime, time, timedelta

from app.core.failures import UnknownUser
from app.store.audit import AuditTrail
from app.store.people import People
from plugins.base import State
from plugins.base.errors import InvalidInput, NotFound
from plugins.base.postgres import Pool


async def search(
    pool: Pool, *, user: str | None, since: str | None, until: str | None, **fields: str | None
) -> AsyncGenerator[State]:
    first, last = _moment(since, "since", days=0), _moment(until, "until", days=1)
    if first and last and first >= last:
        raise InvalidInput("`since` is after `until`. Swap them.")
    person = await _person(pool, user) if user else user
    # A reader who stops early must not leave the connection taken.
    async with aclosing(AuditTrail(pool).find(since=first, until=last, user=person, **fields)) as records:
        async for record in records:
            yield record


def _moment(text: str | None, option: str, days: int) -> datetime | None:
    """`days` is added to a bare date."""
    if text is None:
        return None
    try:
        if len(text := text.strip()) <= len("2026-12-31"):
            return datetime.combine(date.fromisoformat(text), time(tzinfo=UTC)) + timedelta(days=days)
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError) as error:
        raise InvalidInput(f"`{option}` is not a date. Write it like 2026-12-31 or 2026-12-31T09:30.") from error


async def _person(pool: Pool, user: str) -> str:
    if "@" not in user:
        return user
    try:
        return (await People(pool).by_email(user, inactive=True)).id
    except UnknownUser as error:
        raise NotFound(f"Nobody has the address {user!r}. An erased person can be found only by id.") from error
