"""What is remembered of an employee between conversations: their stated preferences, and receipts' references."""

from dataclasses import dataclass

from app.core.records import Memory
from app.core.results import Proposal
from plugins.base import Receipt, new_id
from plugins.base.errors import NotFound, TooLarge
from plugins.base.postgres import Connection, Pool
from plugins.text.phrases import Phrase

MAX_PREFERENCES = 20
MAX_PREFERENCE_LENGTH = 300
RECALLED_EPISODES = 30
_LONG = Phrase(
    "A preference can have {limit} characters. Say it more briefly.",
    "Una preferencia admite {limit} caracteres. Dila con menos palabras.",
)
_MANY = Phrase(
    "You have {limit} preferences already. Erase one first.", "Ya tienes {limit} preferencias. Borra antes alguna."
)


@dataclass(frozen=True)
class Memories:
    pool: Pool

    async def of(self, user_id: str, episodes: int | None = None) -> tuple[Memory, ...]:
        rows = await self.pool.fetch(
            """SELECT id, kind, specialist, tool, text, created_at FROM (
                   (SELECT * FROM conserje.memories WHERE user_id = $1 AND kind = 'preference') UNION ALL
                   (SELECT * FROM conserje.memories WHERE user_id = $1 AND kind = 'episode'
                    ORDER BY created_at DESC LIMIT $2)) AS kept ORDER BY created_at""",
            user_id,
            episodes,
        )
        return tuple(Memory(**row) for row in rows)

    async def subjects(self, user_id: str) -> dict[str, str]:
        """What each episode was about, by its id. For the employee alone: no model is shown these."""
        rows = await self.pool.fetch(
            """SELECT id, coalesce(arguments ->> 'subject', receipt ->> 'summary') AS subject
               FROM conserje.memories m JOIN conserje.proposals USING (id) WHERE m.user_id = $1""",
            user_id,
        )
        return {row["id"]: row["subject"] for row in rows}

    async def prefer(self, user_id: str, text: str) -> None:
        known = [memory.text for memory in await self.of(user_id, episodes=0)]
        if len(text) > MAX_PREFERENCE_LENGTH:
            raise TooLarge.saying(_LONG, "en", limit=MAX_PREFERENCE_LENGTH)
        if text not in known and len(known) >= MAX_PREFERENCES:
            full = TooLarge(f"{MAX_PREFERENCES} preferences are stored already. Erase one: `conserje memory erase`.")
            raise full.telling(_MANY, limit=MAX_PREFERENCES)
        await self.pool.execute(
            """WITH repeated AS (DELETE FROM conserje.memories WHERE user_id = $2 AND kind = 'preference' AND text = $3)
               INSERT INTO conserje.memories (id, user_id, kind, text) VALUES ($1, $2, 'preference', $3)""",
            new_id(),
            user_id,
            text,
        )

    async def erase(self, user_id: str, memory_id: str | None) -> int:
        """Erase one memory, or all of a person's."""
        rows = await self.pool.fetch(
            "DELETE FROM conserje.memories WHERE user_id = $1 AND ($2::text IS NULL OR id = $2) RETURNING id",
            user_id,
            memory_id,
        )
        if memory_id and not rows:
            raise NotFound(f"You have no memory {memory_id!r}. `conserje memory` lists them.")
        return len(rows)


async def add_episode(connection: Connection, proposal: Proposal, receipt: Receipt) -> None:
    await connection.execute(
        "INSERT INTO conserje.memories VALUES ($1, $2, 'episode', $3, $4, $5) ON CONFLICT DO NOTHING",
        proposal.id,
        proposal.user_id,
        proposal.specialist,
        proposal.tool,
        receipt.reference,
    )
