"""What the bot keeps: how to reach each person, and which of its messages show which runs and proposals."""

import hashlib
from dataclasses import dataclass
from datetime import timedelta

from app.channels.teams.connector import Chat
from plugins.base import new_id
from plugins.base.postgres import Pool

IDLE = timedelta(hours=24)
"""After this long a silence, a message starts a new conversation."""


@dataclass(frozen=True)
class Store:
    pool: Pool
    intake: Pool
    """For what an acknowledgement waits on."""

    async def remember(self, user_id: str, object_id: str, teams_id: str, service_url: str, chat: str | None) -> None:
        """An account that now belongs to someone else, or an employee with a new account, keeps nothing of the old."""
        await self.pool.execute(
            "DELETE FROM teams.accounts WHERE (user_id = $1 OR object_id = $2) AND (user_id, object_id) <> ($1, $2)",
            user_id,
            object_id,
        )
        await self.pool.execute(
            """INSERT INTO teams.accounts AS old (user_id, object_id, teams_id, service_url, chat)
               VALUES ($1, $2, $3, $4, $5)
               ON CONFLICT (user_id) DO UPDATE SET teams_id = $3, service_url = $4, chat = coalesce($5, old.chat)""",
            user_id,
            object_id,
            teams_id,
            service_url,
            chat,
        )

    async def user_id(self, object_id: str) -> str | None:
        found: str | None = await self.intake.fetchval(
            "SELECT user_id FROM teams.accounts WHERE object_id = $1", object_id
        )
        return found

    async def teams_id(self, user_id: str) -> str | None:
        found: str | None = await self.pool.fetchval("SELECT teams_id FROM teams.accounts WHERE user_id = $1", user_id)
        return found

    async def forget_chat(self, object_id: str) -> None:
        await self.pool.execute("UPDATE teams.accounts SET chat = NULL WHERE object_id = $1", object_id)

    async def thread(self, object_id: str, chat: Chat, private: bool) -> str:
        """The conversation that a message there continues."""
        row = await self.intake.fetchrow(
            """UPDATE teams.accounts SET seen_at = now(), epoch = epoch + (seen_at < now() - $2::interval)::int,
                   thread = CASE WHEN seen_at < now() - $2::interval THEN $3 ELSE thread END
               WHERE object_id = $1 RETURNING thread, epoch""",
            object_id,
            IDLE,
            new_id(),
        )
        thread, epoch = row or (None, 0)
        return (thread or chat.id) if private else f"{chat.id} {epoch}"

    async def start_afresh(self, object_id: str) -> None:
        await self.pool.execute("UPDATE teams.accounts SET thread = $2 WHERE object_id = $1", object_id, new_id())

    async def go_private(self, user_id: str, thread: str, chat: Chat) -> None:
        """The private chat takes a group's conversation over, and the group's starts afresh, knowing none of it."""
        await self.pool.execute(
            "UPDATE teams.accounts SET thread = $2, chat = $3, epoch = epoch + 1 WHERE user_id = $1",
            user_id,
            thread,
            chat.id,
        )

    async def still_in_group(self, user_id: str, thread: str, group: Chat) -> bool:
        epoch = await self.pool.fetchval("SELECT epoch FROM teams.accounts WHERE user_id = $1", user_id)
        return thread == f"{group.id} {epoch}"

    async def add_answer(self, user_id: str, chat: Chat, activity_id: str, run_id: str) -> None:
        await self.pool.execute(
            """INSERT INTO teams.answers SELECT user_id, $2, $3, id FROM conserje.runs WHERE user_id = $1 AND id = $4
               ON CONFLICT DO NOTHING""",
            user_id,
            chat.id,
            activity_id,
            run_id,
        )

    async def answered(self, run_id: str) -> bool:
        return bool(await self.pool.fetchval("SELECT true FROM teams.answers WHERE run_id = $1 LIMIT 1", run_id))

    async def run_of(self, object_id: str, chat: Chat, activity_id: str) -> str | None:
        found: str | None = await self.pool.fetchval(
            """SELECT run_id FROM teams.answers s JOIN teams.accounts USING (user_id)
               WHERE object_id = $1 AND s.chat = $2 AND activity_id = $3""",
            object_id,
            chat.id,
            activity_id,
        )
        return found

    async def first_time(self, key: str) -> bool:
        query = "INSERT INTO teams.handled VALUES ($1) ON CONFLICT DO NOTHING RETURNING true"
        return bool(await self.pool.fetchval(query, _digest(key)))

    async def was_handled(self, key: str) -> bool:
        return bool(await self.pool.fetchval("SELECT true FROM teams.handled WHERE digest = $1", _digest(key)))

    async def forget_handled(self) -> None:
        await self.pool.execute("DELETE FROM teams.handled WHERE at < now() - $1::interval", IDLE)


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()
