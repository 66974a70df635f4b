"""Unanswered and rated-down questions, grouped by meaning. Each is screened and placed once, so a list is quick."""

import asyncio
from dataclasses import dataclass, field
from datetime import date

import numpy as np

from app.curation.screening import Subjects, name_words, without_names
from app.store.audit import audited, operation
from plugins.base import Caller, Embedder, Record, new_id
from plugins.base.errors import NotFound
from plugins.base.postgres import Connection, Pool
from plugins.documents.vectors import Vectors, pack, unit

BATCH = 256
EXAMPLES = 5

_WAITING = """SELECT run_id, text, coalesce(p.name, '') AS asker FROM conserje.questions
              JOIN conserje.runs r ON r.id = run_id LEFT JOIN conserje.people p ON p.id = user_id
              WHERE run_id IN (SELECT run_id FROM conserje.questions WHERE open AND embedder IS DISTINCT FROM $1)
              ORDER BY asked_at LIMIT $2"""
_LIST = f"""
    WITH asked AS (
        SELECT gap, text, disliked, user_id, asked_at FROM conserje.questions JOIN conserje.runs r ON r.id = run_id
        WHERE open AND gap IS NOT NULL),
    commonest AS (
        SELECT gap, count(*) AS count, count(DISTINCT user_id) AS people, count(*) FILTER (WHERE disliked) AS disliked,
            max(asked_at) AS latest
        FROM asked GROUP BY gap ORDER BY count DESC, people DESC, latest DESC LIMIT $1),
    wordings AS (
        SELECT gap, text, count(*) AS times, min(asked_at) AS first
        FROM asked JOIN commonest USING (gap) GROUP BY 1, 2),
    worded AS (
        SELECT gap, (array_agg(text ORDER BY times DESC, first))[:{EXAMPLES}] AS examples FROM wordings GROUP BY 1)
    SELECT gap AS id, examples[1] AS question, count, examples, people, disliked, latest::date AS last_asked
    FROM commonest JOIN worded USING (gap) ORDER BY count DESC, people DESC, latest DESC"""


class Gap(Record):
    id: str
    question: str
    """Its commonest wording."""
    count: int
    examples: list[str]
    people: int
    disliked: int
    """How many of its questions had their answer rated down."""
    last_asked: date


@dataclass
class _Groups:
    """Each gap as the sum of its questions' vectors, which gives a new question's mean cosine with them."""

    ids: list[str]
    sums: Vectors
    sizes: Vectors

    def nearest(self, vector: Vectors, least: float) -> int | None:
        means = self.sums @ vector / self.sizes
        return int(means.argmax()) if self.ids and means.max() >= least else None

    def place(self, vector: Vectors, least: float) -> str:
        if (at := self.nearest(vector, least)) is None:
            self.ids.append(new_id())
            self.sums, self.sizes = np.vstack([self.sums, vector]), np.append(self.sizes, np.float32(1))
            return self.ids[-1]
        self.sums[at] += vector
        self.sizes[at] += 1
        return self.ids[at]


@dataclass(frozen=True)
class Gaps:
    pool: Pool
    embedder: Embedder
    subjects: Subjects
    similarity: float
    _grouping: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Those who wait here hold no connection."""

    async def commonest(self, limit: int) -> list[Gap]:
        return [Gap(**row) for row in await self.pool.fetch(_LIST, limit)]

    async def dismiss(self, operator: Caller, gap: str) -> None:
        """Whoever asks it again starts a new one."""
        async with self.pool.acquire() as connection, audited(connection) as events:
            dropping = "UPDATE conserje.questions SET dropped = true WHERE open AND gap = $1 RETURNING true"
            if not await connection.fetch(dropping, gap):
                raise NotFound(f"There is no gap {gap!r}. It may have been answered or dismissed.")
            events.append(operation(operator, "dismiss_gap", gap=gap))

    async def like(self, question: str) -> str | None:
        """The gap that this question would join."""
        [vector] = await self.embedder.embed([question])
        async with self.pool.acquire() as connection:
            groups = await self._groups(connection, len(vector))
        return None if (at := groups.nearest(vector, self.similarity)) is None else groups.ids[at]

    async def catch_up(self) -> None:
        while await self.group(BATCH):
            pass

    async def group(self, limit: int) -> int:
        """Place some of the questions that are new, or that another embedder placed. Returns how many."""
        name = self.embedder.name
        if not (rows := await self.pool.fetch(_WAITING, name, limit)):
            return 0
        staff = name_words([row["name"] for row in await self.pool.fetch("SELECT name FROM conserje.people")])
        texts = [without_names(row["text"], staff, row["asker"]) for row in rows]
        vectors = await self.embedder.embed(texts)
        private = await self.subjects.are_private(vectors)
        async with self._grouping, self.pool.acquire() as connection, connection.transaction():
            await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended('gaps', 0))")
            groups = await self._groups(connection, vectors.shape[1])
            placed = [
                (row["run_id"], name, True, "", None, None)
                if secret
                else (row["run_id"], name, False, text, groups.place(vector, self.similarity), packed)
                for row, text, vector, packed, secret in zip(rows, texts, vectors, pack(vectors), private, strict=True)
            ]
            await connection.executemany(
                """UPDATE conserje.questions SET (embedder, dropped, text, gap, vector) = ($2, $3, $4, $5, $6)
                   WHERE run_id = $1 AND open AND embedder IS DISTINCT FROM $2""",
                placed,
            )
        return len(rows)

    async def _groups(self, connection: Connection, size: int) -> _Groups:
        rows = await connection.fetch(
            "SELECT gap, string_agg(vector, '') FROM conserje.questions WHERE open AND embedder = $1 GROUP BY gap",
            self.embedder.name,
        )
        members = [unit(np.frombuffer(packed, np.int8).reshape(-1, size).astype(np.float32)) for _, packed in rows]
        sums = np.array([vectors.sum(axis=0) for vectors in members], np.float32).reshape(-1, size)
        return _Groups([row["gap"] for row in rows], sums, np.array(list(map(len, members)), np.float32))
