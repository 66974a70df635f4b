"""A conversation apart from its runs: begun before its first one, and deleted by its owner."""

from dataclasses import dataclass

from app.store.runs import TITLE_LENGTH
from plugins.base.errors import Conflict, NotFound
from plugins.base.postgres import Connection, Pool
from plugins.text.phrases import Phrase

_BUSY = Phrase(
    "A message in this conversation is being answered. Stop it, or wait, and try again.",
    "Se está respondiendo a un mensaje de esta conversación. Detenlo o espera, y vuelve a intentarlo.",
)
_ESCALATED = Phrase(
    "This conversation has an open escalation, which would go with it. Close that first.",
    "Esta conversación tiene una derivación abierta, que se borraría con ella. Ciérrala antes.",
)


async def begin(pool: Pool, user_id: str, conversation_id: str, title: str) -> None:
    await pool.execute(
        """INSERT INTO conserje.conversations (id, user_id, title, state) VALUES ($1, $2, $3, '{}')
           ON CONFLICT DO NOTHING""",
        conversation_id,
        user_id,
        title[:TITLE_LENGTH],
    )


async def hold(connection: Connection, conversation_id: str) -> None:
    """Until the transaction ends, nobody else changes which of its jobs are open."""
    await connection.execute("SELECT server.hold($1)", conversation_id)


@dataclass(frozen=True)
class Conversations:
    pool: Pool

    async def ratings(self, user_id: str, conversation_id: str) -> dict[str, tuple[int | None, str | None]]:
        """Each run's rating and comment."""
        rows = await self.pool.fetch(
            "SELECT id, rating, comment FROM conserje.runs WHERE user_id = $1 AND conversation_id = $2",
            user_id,
            conversation_id,
        )
        return {row["id"]: (row["rating"], row["comment"]) for row in rows}

    async def delete(self, user_id: str, conversation_id: str) -> None:
        """Its proposals and its audit records stay."""
        async with self.pool.acquire() as connection, connection.transaction():
            await hold(connection, conversation_id)
            found = await connection.fetchrow(
                """SELECT EXISTS (SELECT FROM server.jobs WHERE conversation_id = c.id
                                  AND state IN ('queued', 'running')) AS busy,
                          EXISTS (SELECT FROM conserje.escalations e JOIN conserje.runs r ON r.id = e.run_id
                                  WHERE r.conversation_id = c.id AND e.state = 'open') AS escalated
                   FROM conserje.conversations c WHERE user_id = $1 AND id = $2""",
                user_id,
                conversation_id,
            )
            if found is None:
                raise NotFound(f"You have no conversation {conversation_id!r}.")
            if found["busy"]:
                raise Conflict.saying(_BUSY, "en")
            if found["escalated"]:
                raise Conflict.saying(_ESCALATED, "en")
            await connection.execute("DELETE FROM server.jobs WHERE conversation_id = $1", conversation_id)
            await connection.execute(
                "UPDATE conserje.proposals SET conversation_id = NULL WHERE user_id = $1 AND conversation_id = $2",
                user_id,
                conversation_id,
            )
            await connection.execute("DELETE FROM conserje.conversations WHERE id = $1", conversation_id)
