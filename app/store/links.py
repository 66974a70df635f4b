"""The link between an Entra user and an employee record."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from plugins.base import Record
from plugins.base.postgres import Pool, migrate, storable


async def install(pool: Pool) -> None:
    """Make or upgrade the server's tables, of which the links are the only ones that a command needs."""
    await migrate(pool, "server", Path(__file__).parent / "migrations" / "server")


class Link(Record):
    object_id: str
    user_id: str
    group_ids: frozenset[str]
    checked_at: datetime
    """When Entra reported those groups."""


@dataclass(frozen=True)
class Links:
    pool: Pool

    async def of_object(self, object_id: str) -> Link | None:
        return await self._one("SELECT * FROM server.identities WHERE object_id = lower($1)", storable(object_id))

    async def of_user(self, user_id: str) -> Link | None:
        return await self._one("SELECT * FROM server.identities WHERE user_id = $1", user_id)

    async def users_in(self, group_ids: list[str]) -> list[str]:
        rows = await self.pool.fetch("SELECT user_id FROM server.identities WHERE group_ids && $1", group_ids)
        return [row["user_id"] for row in rows]

    async def add(self, object_id: str, user_id: str) -> Link | None:
        """None if the employee is linked to another Entra user."""
        await self.pool.execute(
            "INSERT INTO server.identities VALUES (lower($1), $2) ON CONFLICT DO NOTHING", object_id, user_id
        )
        return await self.of_object(object_id)

    async def update(self, link: Link, group_ids: frozenset[str], at: datetime) -> Link:
        """The newest report of someone's groups stands."""
        if at < link.checked_at or (at, group_ids) == (link.checked_at, link.group_ids):
            return link
        updated = await self._one(
            """UPDATE server.identities SET checked_at = greatest(checked_at, $3),
                   group_ids = CASE WHEN checked_at <= $3 THEN $2 ELSE group_ids END
               WHERE object_id = $1 RETURNING *""",
            link.object_id,
            sorted(group_ids),
            at,
        )
        return updated or link.model_copy(update={"group_ids": group_ids})

    async def remove(self, user_id: str) -> bool:
        """It also ends their sessions."""
        removed = await self.pool.fetchval(
            """WITH sessions AS (DELETE FROM server.tokens WHERE user_id = $1)
               DELETE FROM server.identities WHERE user_id = $1 RETURNING true""",
            user_id,
        )
        return bool(removed)

    async def _one(self, query: str, *values: object) -> Link | None:
        row = await self.pool.fetchrow(query, *values)
        return Link(**row) if row else None
