"""Forgetting: by age, and by person. The audit chain stays whole, since it names nobody."""

from datetime import datetime

from app.core.records import Event
from app.store.audit import audited
from plugins.base import Caller
from plugins.base.errors import Conflict
from plugins.base.postgres import Connection, Pool

# Entries, the questions behind gaps, and most escalations go with their runs.
_BY_AGE = {
    "runs": "DELETE FROM conserje.runs WHERE asked_at < $1",
    "conversations": "DELETE FROM conserje.conversations WHERE updated_at < $1",
    "proposals": "DELETE FROM conserje.proposals WHERE created_at < $1 AND state <> 'executing'",
    "memories": "DELETE FROM conserje.memories WHERE created_at < $1",
    "messages": "DELETE FROM conserje.messages WHERE created_at < $1",
    "escalations": "DELETE FROM conserje.escalations WHERE created_at < $1",
    "audit_details": "DELETE FROM conserje.audit_details WHERE created_at < $1",
}
# A conversation that lives on still carries words from its purged runs.
_FORGET_OLD_WORDS = """
    UPDATE conserje.conversations c SET state = '{}', title = coalesce(
        (SELECT left(question, 80) FROM conserje.runs WHERE conversation_id = c.id AND asked_at >= $1
         ORDER BY asked_at LIMIT 1), '')
    WHERE id IN (SELECT conversation_id FROM conserje.runs WHERE asked_at < $1)"""
_BY_PERSON = {
    "runs": "DELETE FROM conserje.runs WHERE user_id = $1",
    "conversations": "DELETE FROM conserje.conversations WHERE user_id = $1",
    "proposals": "DELETE FROM conserje.proposals WHERE user_id = $1",
    "memories": "DELETE FROM conserje.memories WHERE user_id = $1",
    "messages": "DELETE FROM conserje.messages WHERE $1 IN (user_id, sender_id)",
    "escalations": "DELETE FROM conserje.escalations WHERE user_id = $1",
    "audit_details": "DELETE FROM conserje.audit_details WHERE user_id = $1",
    "people": "DELETE FROM conserje.people WHERE id = $1",
}
_UNSIGN_REPLIES = """
    UPDATE conserje.escalations SET replies = (
        SELECT jsonb_agg(CASE WHEN reply ->> 'by' = $1 THEN reply || '{"by": ""}' ELSE reply END)
        FROM jsonb_array_elements(replies) reply)
    WHERE replies @> jsonb_build_array(jsonb_build_object('by', $1::text))"""


async def purge(pool: Pool, before: datetime) -> dict[str, int]:
    """Delete everything older than a moment, and say how much of each kind."""
    async with pool.acquire() as connection, connection.transaction():
        await connection.execute(_FORGET_OLD_WORDS, before)
        return {kind: _count(await connection.execute(sql, before)) for kind, sql in _BY_AGE.items()}


async def erase(pool: Pool, person: Caller) -> dict[str, int]:
    # In a transaction of its own, which holds nothing that a run may be waiting for.
    async with pool.acquire() as connection, connection.transaction():
        await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended('person ' || $1, 0))", person.id)
        await _refuse_during_a_write(connection, person, "")
        await connection.execute("INSERT INTO conserje.erased VALUES ($1) ON CONFLICT DO NOTHING", person.id)
    async with pool.acquire() as connection, audited(connection) as events:
        await _refuse_during_a_write(connection, person, "FOR UPDATE")
        await connection.execute(_UNSIGN_REPLIES, person.email)
        await connection.execute("UPDATE conserje.approved_answers SET owner = NULL WHERE owner = $1", person.email)
        events.append(Event(event="erasure", user=person.id))
        return {kind: _count(await connection.execute(sql, person.id)) for kind, sql in _BY_PERSON.items()}


async def _refuse_during_a_write(connection: Connection, person: Caller, locking: str) -> None:
    states = await connection.fetch(f"SELECT state FROM conserje.proposals WHERE user_id = $1 {locking}", person.id)
    if any(row["state"] == "executing" for row in states):
        raise Conflict(f"A write for {person.email} is under way. Try again when it has ended.")


def _count(status: str) -> int:
    return int(status.rpartition(" ")[2])
