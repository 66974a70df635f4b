"""Conversations, their runs, and each run's blackboard. Every read names the owner."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from app.core.contracts import Conversation, Rest
from app.core.records import Event
from app.core.results import Answer, Entry
from app.core.views import Heading, Run
from app.store.audit import audited
from app.store.escalations import Referral, refer
from app.store.proposals import line_up
from app.store.questions import DocumentQuestion, note
from plugins.base import Caller
from plugins.base.errors import NotFound
from plugins.base.postgres import Pool, folded
from plugins.text.words import words

TITLE_LENGTH = 80


_SELECT = f"SELECT {', '.join(Run.model_fields)} FROM conserje.runs WHERE user_id = $1"


@dataclass(frozen=True)
class Runs:
    pool: Pool

    async def conversation(self, user_id: str, conversation_id: str) -> Conversation:
        state = await self.pool.fetchval(
            "SELECT state FROM conserje.conversations WHERE user_id = $1 AND id = $2", user_id, conversation_id
        )
        if state is None:
            raise NotFound(f"You have no conversation {conversation_id!r}. Leave it out to start a new one.")
        return Conversation.model_validate(state)

    async def conversations(self, user_id: str, limit: int = 100, offset: int = 0, search: str = "") -> list[Heading]:
        """The latest first. Each word of `search` must be in one of its questions, whatever the case or accents."""
        asked = folded("concat_ws(' ', c.title, string_agg(question, ' '))")
        rows = await self.pool.fetch(
            f"""SELECT id, title, updated_at FROM conserje.conversations c WHERE user_id = $1 AND (
                    cardinality($4::text[]) = 0
                    OR (SELECT {asked} FROM conserje.runs WHERE conversation_id = c.id) LIKE ALL($4))
                ORDER BY updated_at DESC, id LIMIT $2 OFFSET $3""",
            user_id,
            limit,
            offset,
            [f"%{word}%" for word in words(search)],
        )
        return [Heading(**row) for row in rows]

    async def begin(self, caller: Caller, conversation_id: str, run_id: str, question: str) -> bool:
        """Store the question, and its conversation if new. False if this run was begun before."""
        begun = await self.pool.fetchval(
            """WITH conversation AS (
                   INSERT INTO conserje.conversations VALUES ($2, $3, left($5, $6), '{}') ON CONFLICT DO NOTHING)
               INSERT INTO conserje.runs (id, conversation_id, user_id, groups, question)
               VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING RETURNING true""",
            run_id,
            conversation_id,
            caller.id,
            None if caller.groups is None else sorted(caller.groups),
            question,
            TITLE_LENGTH,
        )
        return bool(begun)

    async def finish(
        self,
        run_id: str,
        entries: Sequence[Entry],
        events: Sequence[Event],
        *,
        tokens: int,
        answer: Answer | None = None,
        conversation: Conversation | None = None,
        rest: Rest | None = None,
        referrals: Sequence[Referral] = (),
        question: DocumentQuestion | None = None,
    ) -> None:
        """Store all that a run leaves behind, in one transaction. A failed run leaves only its trace."""
        async with self.pool.acquire() as connection, audited(connection) as audit:
            await connection.execute(
                """WITH run AS (
                       UPDATE conserje.runs SET answer = $2, rest = $3, tokens = tokens + $4 WHERE id = $1
                       RETURNING conversation_id),
                   conversation AS (
                       UPDATE conserje.conversations SET state = coalesce($5, state), updated_at = now()
                       WHERE id = (SELECT conversation_id FROM run))
                   INSERT INTO conserje.entries
                   SELECT $1, n, type, version, author, parents, tokens, at, seconds, payload
                   FROM jsonb_populate_recordset(NULL::conserje.entries, $6), run""",
                run_id,
                answer and answer.model_dump(mode="json", exclude={"messages"}),
                rest and rest.model_dump(mode="json"),
                tokens,
                conversation and conversation.model_dump(mode="json"),
                [entry.model_dump(mode="json") for entry in entries],
            )
            if answer and len(answer.proposals) > 1:
                await line_up(connection, answer.proposals)
            for referral in referrals:
                await refer(connection, referral)
            if question:
                await note(connection, run_id, question)
            audit.extend(events)

    @asynccontextmanager
    async def exclusive(self, run_id: str) -> AsyncIterator[None]:
        """Keep other processes from working on the same run."""
        async with self.pool.acquire() as connection, connection.transaction():
            await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", f"run {run_id}")
            yield

    async def restart(self, run_id: str) -> None:
        """Clear the trace of an attempt that ended without an answer."""
        await self.pool.execute("DELETE FROM conserje.entries WHERE run_id = $1", run_id)

    async def get(self, user_id: str, run_id: str) -> Run:
        if (row := await self.pool.fetchrow(f"{_SELECT} AND id = $2", user_id, run_id)) is None:
            raise NotFound(f"You have no run {run_id!r}. An answer's `run_id` names one.")
        return Run(**row)

    async def rest(self, run_id: str) -> Rest | None:
        stored = await self.pool.fetchval("SELECT rest FROM conserje.runs WHERE id = $1", run_id)
        return Rest.model_validate(stored) if stored else None

    async def up_to(self, run_id: str, count: int) -> list[str]:
        """The ids of a run and of those just before it in its conversation."""
        rows = await self.pool.fetch(
            """SELECT earlier.id FROM conserje.runs run JOIN conserje.runs earlier USING (conversation_id)
               WHERE run.id = $1 AND earlier.asked_at <= run.asked_at ORDER BY earlier.asked_at DESC LIMIT $2""",
            run_id,
            count,
        )
        return [row["id"] for row in rows]

    async def of_conversation(self, user_id: str, conversation_id: str) -> list[Run]:
        await self.conversation(user_id, conversation_id)
        rows = await self.pool.fetch(f"{_SELECT} AND conversation_id = $2 ORDER BY asked_at", user_id, conversation_id)
        return [Run(**row) for row in rows]

    async def entries(self, run: Run) -> list[Entry]:
        rows = await self.pool.fetch(
            f"SELECT {', '.join(Entry.model_fields)} FROM conserje.entries WHERE run_id = $1 ORDER BY n", run.id
        )
        return [Entry(**row) for row in rows]

    async def rate(self, run: Run, helpful: bool, comment: str | None) -> None:
        """The same thumb again, with no comment, keeps the one that was given."""
        await self.pool.execute(
            """WITH gap AS (UPDATE conserje.questions SET disliked = $2::smallint < 0 WHERE run_id = $1)
               UPDATE conserje.runs SET rating = $2, comment = coalesce($3, CASE WHEN rating = $2 THEN comment END)
               WHERE id = $1""",
            run.id,
            1 if helpful else -1,
            comment,
        )

    async def thumbed_down(self) -> list[tuple[Run, str, list[str]]]:
        """For an operator: each run that its owner rated down, their address, and what they had asked before it."""
        rows = await self.pool.fetch(
            """SELECT r.id, r.user_id, p.email, ARRAY(
                   SELECT question FROM conserje.runs
                   WHERE conversation_id = r.conversation_id AND asked_at < r.asked_at ORDER BY asked_at) AS before
               FROM conserje.runs r JOIN conserje.people p ON p.id = r.user_id WHERE rating = -1 ORDER BY asked_at"""
        )
        return [(await self.get(row["user_id"], row["id"]), row["email"], row["before"][-2:]) for row in rows]
