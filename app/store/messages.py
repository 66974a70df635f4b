"""News for an employee: a request to decide, a decision, a reply to an escalation."""

from dataclasses import dataclass

from app.results import Message
from plugins.base import Notice, new_id
from plugins.base.errors import NotFound
from plugins.base.postgres import Connection, Pool

_FIELDS = "id, text, choices, created_at"


async def post(connection: Connection, notice: Notice, sender_id: str) -> None:
    """Leave a notice for its recipient, in their language. Someone who is not an employee here gets none."""
    await connection.execute(
        """INSERT INTO conserje.messages (id, user_id, sender_id, text, choices)
           SELECT $1, id, $2, coalesce($3::jsonb ->> language, $3::jsonb ->> 'en', $3::jsonb ->> 'es'), $4
           FROM conserje.people WHERE email = lower($5)""",
        new_id(),
        sender_id,
        notice.text,
        notice.choices,
        notice.recipient,
    )


@dataclass(frozen=True)
class Messages:
    pool: Pool

    async def undelivered(self, user_id: str) -> tuple[Message, ...]:
        rows = await self.pool.fetch(
            f"SELECT {_FIELDS} FROM conserje.messages WHERE user_id = $1 AND NOT delivered ORDER BY created_at", user_id
        )
        return tuple(Message(**row) for row in rows)

    async def mark_delivered(self, ids: list[str]) -> None:
        if ids:
            await self.pool.execute("UPDATE conserje.messages SET delivered = true WHERE id = ANY($1)", ids)

    async def get(self, user_id: str, message_id: str) -> Message:
        row = await self.pool.fetchrow(
            f"SELECT {_FIELDS} FROM conserje.messages WHERE user_id = $1 AND id = $2", user_id, message_id
        )
        if row is None:
            raise NotFound(f"You have no message {message_id!r}.")
        return Message(**row)
