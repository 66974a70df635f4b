"""News for an employee: a request to decide, a decision, a reply to an escalation."""

from dataclasses import dataclass

from app.core.results import Message
from app.core.views import Notification
from plugins.base import Notice, new_id
from plugins.base.errors import NotFound
from plugins.base.postgres import Connection, Pool
from plugins.text.phrases import Language

LISTED = 50
_FIELDS = "id, coalesce(texts ->> $2, text) AS text, choices, created_at"
"""$2 is the reader's language. `text` is in that of their record."""


async def post(
    connection: Connection,
    notice: Notice,
    sender_id: str,
    escalation_id: str | None = None,
    answer_id: str | None = None,
) -> None:
    """Leave a notice for its recipient. Someone who is not an employee here gets none."""
    await connection.execute(
        """INSERT INTO conserje.messages (id, user_id, sender_id, text, choices, texts, escalation_id, answer_id)
           SELECT $1, id, $2, coalesce($3::jsonb ->> language, $3::jsonb ->> 'en', $3::jsonb ->> 'es'), $4,
                  $3, $6, $7
           FROM conserje.people WHERE email = lower($5)""",
        new_id(),
        sender_id,
        notice.text,
        notice.choices,
        notice.recipient,
        escalation_id,
        answer_id,
    )


@dataclass(frozen=True)
class Messages:
    pool: Pool

    async def undelivered(self, user_id: str, language: Language | None = None) -> tuple[Message, ...]:
        rows = await self.pool.fetch(
            f"SELECT {_FIELDS} FROM conserje.messages WHERE user_id = $1 AND NOT delivered ORDER BY created_at",
            user_id,
            language,
        )
        return tuple(Message(**row) for row in rows)

    async def mark_delivered(self, ids: list[str]) -> None:
        if ids:
            await self.pool.execute("UPDATE conserje.messages SET delivered = true WHERE id = ANY($1)", ids)

    async def get(self, user_id: str, message_id: str, language: Language | None = None) -> Message:
        row = await self.pool.fetchrow(
            f"SELECT {_FIELDS} FROM conserje.messages WHERE user_id = $1 AND id = $3", user_id, language, message_id
        )
        if row is None:
            raise NotFound(f"You have no message {message_id!r}.")
        return Message(**row)

    async def latest(self, user_id: str, language: Language) -> list[Notification]:
        rows = await self.pool.fetch(
            f"""SELECT {_FIELDS}, delivered, escalation_id FROM conserje.messages WHERE user_id = $1
                ORDER BY created_at DESC LIMIT {LISTED}""",
            user_id,
            language,
        )
        return [Notification(**row) for row in rows]

    async def mark_read(self, user_id: str) -> None:
        await self.pool.execute(
            "UPDATE conserje.messages SET delivered = true WHERE user_id = $1 AND NOT delivered", user_id
        )
