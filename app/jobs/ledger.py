"""The stored jobs. Only the oldest open job of a conversation is ever on the queue, which keeps them in order."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.core.turn import Step
from app.jobs.records import Ask, Job, Ticket, Work
from app.jobs.signals import STOP, TOPIC
from app.jobs.tables import LOG, QUEUE
from app.store.conversations import hold
from app.store.runs import TITLE_LENGTH
from plugins.base import State
from plugins.base.errors import SignInRequired
from plugins.base.postgres import Pool

KEPT_FOR = "1 day"
"""A redelivered message is recognised for this long."""
RESUMED_WITHIN = "1 hour"
FULL = -1

_COLUMNS = ", ".join(name for name, field in Job.model_fields.items() if field.is_required())
_SIGNAL = f"pg_notify('{TOPIC}', id)"


@dataclass(frozen=True)
class Ledger:
    pool: Pool

    async def add(self, work: Work, ticket: Ticket, conversation_id: str, max_queued: int, per_minute: int) -> float:
        """0 if it is stored, `FULL` if the queue is, and otherwise the seconds that its sender must wait."""
        wait: float = await self.pool.fetchval(
            "SELECT server.submit($1, $2, $3, $4, $5, $6, $7)",
            ticket.job_id,
            conversation_id,
            ticket.model_dump(mode="json"),
            work.model_dump(mode="json"),
            work.text[:TITLE_LENGTH] if isinstance(work, Ask) else None,
            max_queued,
            per_minute,
        )
        return wait

    async def get(self, job_id: str) -> Job | None:
        row = await self.pool.fetchrow(f"SELECT {_COLUMNS} FROM server.jobs WHERE id = $1", job_id)
        return Job(**row) if row else None

    async def of_conversation(self, user_id: str, conversation_id: str) -> list[Job]:
        rows = await self.pool.fetch(
            f"SELECT {_COLUMNS} FROM server.jobs WHERE user_id = $1 AND conversation_id = $2 ORDER BY position",
            user_id,
            conversation_id,
        )
        return [Job(**row) for row in rows]

    async def start(self, job_id: str) -> Job | None:
        """Count an attempt. None if nothing is left to do."""
        row = await self.pool.fetchrow(
            f"""UPDATE server.jobs SET attempts = attempts + 1, state = replace(state, 'queued', 'running')
                WHERE id = $1 AND NOT closed RETURNING {_COLUMNS}""",
            job_id,
        )
        return Job(**row) if row else None

    async def assign(self, job: Job, user_id: str) -> None:
        await self.pool.execute("UPDATE server.jobs SET user_id = $2 WHERE id = $1", job.id, user_id)

    async def add_steps(self, job: Job, steps: Sequence[Step]) -> None:
        await self.pool.execute(
            f"UPDATE server.jobs SET steps = steps || $2 WHERE id = $1 RETURNING {_SIGNAL}",
            job.id,
            [step.model_dump() for step in steps],
        )

    async def note(self, job: Job, facts: State) -> None:
        await self.pool.execute("UPDATE server.jobs SET notes = notes || $2 WHERE id = $1", job.id, facts)

    async def ask_to_stop(self, job: Job) -> None:
        await self.pool.execute(
            f"""UPDATE server.jobs SET stopping = true, state = replace(state, 'queued', 'stopped')
                WHERE id = $1 AND state IN ('queued', 'running')
                RETURNING {_SIGNAL}, pg_notify('{TOPIC}', '{STOP}' || id)""",
            job.id,
        )

    async def finish(self, job: Job) -> None:
        await self.pool.execute(
            f"UPDATE server.jobs SET state = $2, error = $3, messages = $4 WHERE id = $1 RETURNING {_SIGNAL}",
            job.id,
            job.state,
            job.error and job.error.model_dump(),
            [message.model_dump(mode="json") for message in job.messages],
        )

    async def close(self, job: Job) -> None:
        """Make way for the conversation's next job."""
        await self.pool.execute("SELECT server.close($1, $2)", job.id, job.conversation_id)

    async def resume(self, channel: str, sender: str) -> int:
        rows = await self.pool.fetch(
            f"""SELECT id, conversation_id FROM server.jobs
                WHERE state = 'failed' AND ticket ->> 'sender' = $2 AND ticket ->> 'channel' = $1
                  AND error ->> 'code' = $3 AND created_at > now() - interval '{RESUMED_WITHIN}' ORDER BY position""",
            channel,
            sender,
            SignInRequired.code,
        )
        return sum([await self._reopen(row["id"], row["conversation_id"]) for row in rows])

    async def _reopen(self, job_id: str, conversation_id: str) -> bool:
        async with self.pool.acquire() as connection, connection.transaction():
            await hold(connection, conversation_id)
            was_closed = await connection.fetchval(
                "SELECT closed FROM server.jobs WHERE id = $1 AND state = 'failed' FOR UPDATE", job_id
            )
            if was_closed is None:
                return False
            await connection.execute(
                """UPDATE server.jobs SET state = 'queued', closed = false, attempts = 0, error = NULL, notes = '{}'
                   WHERE id = $1""",
                job_id,
            )
            if was_closed:
                await connection.execute("UPDATE server.jobs SET position = DEFAULT WHERE id = $1", job_id)
                await connection.execute("SELECT server.advance($1, $2)", conversation_id, job_id)
        return True

    async def any_in(self, states: Sequence[str]) -> bool:
        sql = "SELECT true FROM server.jobs WHERE NOT closed AND state = ANY($1) LIMIT 1"
        return bool(await self.pool.fetchval(sql, states))

    async def backlog(self) -> tuple[int, int]:
        """How many jobs are unfinished, and for how many seconds the oldest that has not started has waited."""
        jobs, seconds = await self.pool.fetchval(
            """SELECT (count(*), extract(epoch FROM now() - min(created_at) FILTER (WHERE state = 'queued'))::int)
               FROM server.jobs WHERE NOT closed AND state IN ('queued', 'running')"""
        )
        return jobs, seconds or 0

    async def tidy(self) -> None:
        """Forget old jobs, and queue again any that has fallen off the queue."""
        await self.pool.execute(
            f"""DELETE FROM server.jobs WHERE closed AND created_at < now() - interval '{KEPT_FOR}';
                DELETE FROM {LOG} WHERE created < now() - interval '{KEPT_FOR}'"""
        )
        await self.pool.execute(
            f"""SELECT server.advance(conversation_id)
                FROM server.jobs LEFT JOIN {QUEUE} queue ON payload = convert_to(jobs.id, 'UTF8')
                WHERE NOT closed GROUP BY conversation_id HAVING count(queue.id) = 0"""
        )
