"""Approved answers: their records, their copies among the documents, and telling those who had asked."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from app.core.failures import UnknownUser
from app.core.records import Event
from app.curation.gaps import BATCH, Gaps
from app.store.audit import audited, operation
from app.store.messages import post
from app.store.people import People
from plugins.base import Caller, Notice, Record, new_id
from plugins.base.errors import InvalidInput, NotFound
from plugins.base.postgres import Connection, Pool
from plugins.documents.approved import shelve
from plugins.documents.catalog import ANSWER_KEY
from plugins.documents.library import Library
from plugins.documents.passages import MAX_CHARACTERS
from plugins.documents.readers import EVERYONE, identities, readers_of
from plugins.text.phrases import Phrase
from plugins.text.words import mentions

REVIEW_AFTER = timedelta(days=180)
MAX_QUESTION = 500
_ANSWERED = Phrase(
    "You asked “{question}”. There is now an approved answer: {answer}",
    "Preguntaste «{question}». Ya hay una respuesta aprobada: {answer}",
)
_ASK_AGAIN = Phrase(
    "You asked “{question}”. There is now an approved answer: ask again to read it.",
    "Preguntaste «{question}». Ya hay una respuesta aprobada: vuelve a preguntarlo para leerla.",
)
Filled = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Wording(Record):
    """What an operator gives."""

    question: Annotated[Filled, Field(max_length=MAX_QUESTION), AfterValidator(lambda text: " ".join(text.split()))]
    answer: Filled = Field(max_length=MAX_CHARACTERS)
    readers: Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]
    owner: str | None = Field(
        default=None, description="An employee's address. By default, as before, or the operator."
    )
    review_on: date | None = Field(default=None, description="By default, in 180 days.")
    cites: list[str] | None = Field(default=None, max_length=20, description="Ids of documents that it rests on.")
    gap: str | None = Field(default=None, description="The gap that it answers. By default, the one like its question.")


class Cited(Record):
    id: str
    source: str
    changed: bool


class ApprovedAnswer(Record):
    id: str
    question: str
    answer: str
    readers: list[str]
    owner: str | None
    review_on: date
    cites: list[Cited]
    needs_review: bool
    """A document that it cites has changed or gone, its date has come, or it has no owner."""
    told: int
    """How many people who had asked were told of it."""
    updated_at: datetime


@dataclass(frozen=True)
class ApprovedAnswers:
    pool: Pool
    library: Library
    gaps: Gaps
    person: Callable[[str], Awaitable[Caller]]
    """By id, with the groups that they have now."""
    clock: Callable[[], datetime]
    _writing: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def all(self, only: str | None = None) -> list[ApprovedAnswer]:
        """Those that need review come first."""
        rows = await self.pool.fetch(
            """SELECT *, (SELECT count(*) FROM conserje.messages WHERE answer_id = a.id) AS told
               FROM conserje.approved_answers a WHERE id = coalesce($1, id) ORDER BY updated_at DESC""",
            only,
        )
        cited = await self.library.shelf.catalog.among({one["id"] for row in rows for one in row["cites"]})
        current, today, answers = {(one.id, one.digest) for one in cited}, self.clock().date(), []
        for row in rows:
            cites = [
                Cited(id=one["id"], source=one["source"], changed=(one["id"], one["digest"]) not in current)
                for one in row["cites"]
            ]
            due = row["review_on"] <= today or row["owner"] is None or any(one.changed for one in cites)
            answers.append(ApprovedAnswer(**{**row, "cites": cites, "needs_review": due}))
        return sorted(answers, key=lambda answer: not answer.needs_review)

    async def get(self, id: str) -> ApprovedAnswer:
        if not (found := await self.all(id)):
            raise NotFound(f"There is no approved answer {id!r}. `GET /api/answers` lists them.")
        return found[0]

    async def save(self, operator: Caller, given: Wording, id: str | None = None) -> ApprovedAnswer:
        """Add one, or replace that with this id. Saving it again counts as its review."""
        readers = sorted(readers_of(given.readers))
        await self.gaps.group(BATCH)
        gap = given.gap or await self.gaps.like(given.question)
        async with self._changing() as (connection, events):
            old = await self.get(id) if id else None
            id = id or new_id()
            await connection.execute(
                """INSERT INTO conserje.approved_answers VALUES ($1, $2, $3, $4, $5, $6, $7)
                   ON CONFLICT (id) DO UPDATE SET (question, answer, readers, owner, review_on, cites, updated_at) =
                       ($2, $3, $4, $5, $6, $7, now())""",
                *(id, given.question, given.answer, readers),
                await self._owner(given.owner) if given.owner else (old and old.owner) or operator.email,
                given.review_on or self.clock().date() + REVIEW_AFTER,
                await self._cites(given, old),
            )
            if not old or given.gap or (old.answer, old.readers) != (given.answer, readers):
                await self._tell(connection, operator, id, given.answer, readers, gap)
            await shelve(self.library.shelf, id, given.question, given.answer, frozenset(readers))
            said = given.model_dump(mode="json", include={"question", "answer", "readers"})
            events.append(operation(operator, "revise_answer" if old else "approve_answer", id=id, **said))
        return await self.get(id)

    async def remove(self, operator: Caller, id: str) -> None:
        """Its notices go with it, and the questions that it had closed are a gap again."""
        async with self._changing() as (connection, events):
            old = await self.get(id)
            await connection.execute("DELETE FROM conserje.approved_answers WHERE id = $1", id)
            await self.library.shelf.remove(ANSWER_KEY + id)
            events.append(operation(operator, "remove_answer", id=id, question=old.question))

    async def mend(self) -> None:
        """A crash in mid-change can leave the documents a step ahead of the records, which are the truth."""
        shelf = self.library.shelf
        async with self._changing() as (connection, _):
            rows = await connection.fetch("SELECT id, question, answer, readers FROM conserje.approved_answers")
            for id, question, answer, readers in rows:
                await shelve(shelf, id, question, answer, frozenset(readers))
            shelved = {document.key for document in await shelf.catalog.under(ANSWER_KEY)}
            for key in shelved - {ANSWER_KEY + row["id"] for row in rows}:
                await shelf.remove(key)

    @asynccontextmanager
    async def _changing(self) -> AsyncIterator[tuple[Connection, list[Event]]]:
        async with self._writing, self.pool.acquire() as connection, audited(connection) as events:
            await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended('approved answers', 0))")
            yield connection, events

    async def _owner(self, email: str) -> str:
        try:
            return (await People(self.pool).by_email(email)).email
        except UnknownUser as error:
            raise InvalidInput(f"The owner {email!r} is not an employee. Give an employee's address.") from error

    async def _cites(self, given: Wording, old: ApprovedAnswer | None) -> list[dict[str, str]]:
        """Those that were chosen, and any whose file the answer names."""
        documents = await self.library.documents(None)
        if unknown := set(given.cites or ()) - {one.id for one in documents}:
            raise InvalidInput(f"There is no document {min(unknown)!r} to cite. `GET /api/library` lists them.")
        chosen = [one.id for one in old.cites] if old and given.cites is None else given.cites or []
        return [
            {"id": one.id, "source": one.source, "digest": one.digest}
            for one in documents
            if one.id in chosen or mentions(given.answer, one.source.rpartition("/")[2])
        ]

    async def _tell(
        self, connection: Connection, operator: Caller, id: str, answer: str, readers: list[str], gap: str | None
    ) -> None:
        """Close the gap for those who may read the answer. A corrected answer takes the place of its old notices."""
        await connection.execute("DELETE FROM conserje.messages WHERE answer_id = $1", id)
        rows = await connection.fetch(
            """SELECT user_id, array_agg(run_id) AS runs, (array_agg(text ORDER BY asked_at DESC))[1] AS question
               FROM conserje.questions JOIN conserje.runs r ON r.id = run_id
               WHERE answer_id = $1 OR (open AND gap = $2) GROUP BY user_id""",
            id,
            gap,
        )
        for user_id, runs, question in rows:
            asker = await self.person(user_id)
            may_read = EVERYONE in readers or (asker.groups is not None and not identities(asker).isdisjoint(readers))
            closing = "UPDATE conserje.questions SET answer_id = $2 WHERE run_id = ANY($1)"
            await connection.execute(closing, runs, id if may_read else None)
            if may_read:
                # A notice is not checked again when it is read, so a restricted answer stays out of it.
                text = (_ANSWERED if EVERYONE in readers else _ASK_AGAIN).in_both(question=question, answer=answer)
                await post(connection, Notice(recipient=asker.email, text=text), operator.id, answer_id=id)
