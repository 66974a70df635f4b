"""The employee records that sign-in maps to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from zoneinfo import available_timezones

from app.core.failures import UnknownUser
from app.core.views import Account
from plugins.base import Caller
from plugins.base.errors import NotFound
from plugins.base.postgres import Pool, folded
from plugins.text.words import words

_SELECT = "SELECT id, email, name, groups, timezone, office, language FROM conserje.people WHERE "


@dataclass(frozen=True)
class People:
    pool: Pool

    async def by_email(self, email: str, *, inactive: bool = False) -> Caller:
        query = _SELECT + "email = $1 AND (active OR $2)"
        row = await self.pool.fetchrow(query, email.strip().lower(), inactive) if email.isprintable() else None
        if row is None:
            raise UnknownUser(f"{email!r} is not a known employee. Check the address, or ask an operator to add it.")
        return Caller(**row)

    async def by_id(self, user_id: str, *, inactive: bool = False) -> Caller:
        row = await self.pool.fetchrow(_SELECT + "id = $1 AND (active OR $2)", user_id, inactive)
        if row is None:
            raise UnknownUser("That employee no longer has access. Ask an operator.")
        return Caller(**row)

    async def find(self, email: str) -> Caller:
        """Someone whom an operator names, active or not."""
        try:
            return await self.by_email(email, inactive=True)
        except UnknownUser as error:
            raise NotFound(f"No employee has the address {email!r}. `conserje people` lists them.") from error

    async def everyone(self) -> list[Account]:
        query = f"SELECT {', '.join(Account.model_fields)} FROM conserje.people ORDER BY email"
        return [Account(**row) for row in await self.pool.fetch(query)]

    async def any_of(self, emails: Sequence[str]) -> bool:
        """Whether one of these has a record, active or not."""
        return bool(await self.pool.fetchval("SELECT true FROM conserje.people WHERE email = ANY($1)", emails))

    async def placements(self, emails: Sequence[str]) -> dict[str, tuple[str, str]]:
        """The department and office of each, active or not: a room's record is not."""
        query = "SELECT email, department, office FROM conserje.people WHERE email = ANY($1)"
        return {email: (department, office) for email, department, office in await self.pool.fetch(query, emails)}

    async def adopt_zone(self, caller: Caller, zone: str | None) -> Caller:
        """Take the zone that their device reports, unless an import gave them one."""
        if zone == caller.timezone or zone not in _zones():
            return caller
        query = "UPDATE conserje.people SET timezone = $2 WHERE id = $1 AND NOT zone_is_fixed RETURNING true"
        return (
            caller.model_copy(update={"timezone": zone}) if await self.pool.fetchval(query, caller.id, zone) else caller
        )

    async def active(self, limit: int) -> list[Caller]:
        return [Caller(**row) for row in await self.pool.fetch(_SELECT + "active ORDER BY email LIMIT $1", limit)]

    async def beginning(self, typed: str, limit: int) -> list[Caller]:
        """Those who are active, and have a word in their name or mailbox that begins with each word typed."""
        text = folded("name || ' ' || split_part(email, '@', 1)")
        patterns = [rf"\m{word}" for word in words(typed.partition("@")[0])]
        query = f"{_SELECT}active AND {text} ~ ALL($1) ORDER BY name LIMIT $2"
        return [Caller(**row) for row in await self.pool.fetch(query, patterns, limit)] if patterns else []

    async def among(self, emails: Sequence[str]) -> list[Caller]:
        """Those who are active, in the given order."""
        query = _SELECT + "active AND email = ANY($1) ORDER BY array_position($1, email)"
        return [Caller(**row) for row in await self.pool.fetch(query, emails)]

    async def addresses_in(self, group: str, also: Sequence[str]) -> list[str]:
        """Of its active members, and of those with these ids."""
        query = "SELECT email FROM conserje.people WHERE active AND ($1 = ANY(groups) OR id = ANY($2)) ORDER BY email"
        return [row["email"] for row in await self.pool.fetch(query, group, also)]

    async def groups(self) -> list[str]:
        return [row[0] for row in await self.pool.fetch("SELECT DISTINCT unnest(groups) FROM conserje.people")]

    async def save(self, callers: Iterable[Caller]) -> None:
        """Add or update records. Whoever was deactivated stays so."""
        await self.pool.executemany(
            """INSERT INTO conserje.people VALUES ($1, lower($2), $3, $4, $5, $6, $7)
               ON CONFLICT (id) DO UPDATE SET (email, name, groups, timezone, office, language) =
                   (lower($2), $3, $4, $5, $6, $7)""",
            [
                (
                    c.id,
                    c.email,
                    c.name,
                    None if c.groups is None else sorted(c.groups),
                    c.timezone,
                    c.office,
                    c.language,
                )
                for c in callers
            ],
        )

    async def add(self, caller: Caller) -> None:
        """Add a record with no groups, unless its id or its address has one."""
        await self.pool.execute(
            """INSERT INTO conserje.people (id, email, name, groups, timezone, office, language, zone_is_fixed)
               VALUES ($1, lower($2), $3, '{}', $4, $5, $6, false) ON CONFLICT DO NOTHING""",
            caller.id,
            caller.email,
            caller.name,
            caller.timezone,
            caller.office,
            caller.language,
        )

    async def set_active(self, user_id: str, active: bool) -> None:
        await self.pool.execute("UPDATE conserje.people SET active = $2 WHERE id = $1", user_id, active)


@cache
def _zones() -> set[str]:
    return available_timezones()
