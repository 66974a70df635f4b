"""The audit trail: append-only, hash-chained, and written in the transaction of the change that it records."""

import hashlib
import json
import logging
import secrets
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime

from pydantic import JsonValue

from app.core.records import Event
from app.core.views import Verification
from app.telemetry import AUDIT
from plugins.base import Caller, State
from plugins.base.postgres import Connection, Pool


def operation(operator: Caller, action: str, **details: JsonValue) -> Event:
    """Something that an operator did through the server."""
    details["email"] = operator.email
    return Event(event="operation", user=operator.id, actor=operator.id, tool=action, details=details)


@asynccontextmanager
async def audited(connection: Connection) -> AsyncIterator[list[Event]]:
    """A transaction that commits together with the events put in the list, or not at all."""
    events: list[Event] = []
    async with connection.transaction():
        yield events
        if events:
            await _append(connection, events)
    for event in events:
        if AUDIT.isEnabledFor(logging.INFO):
            fields = event.model_dump(mode="json", exclude_none=True)
            AUDIT.info(event.event, extra={"microsoft.custom_event.name": f"conserje.{event.event}", **fields})


async def _append(connection: Connection, events: Sequence[Event]) -> None:
    details = [json.dumps({"salt": secrets.token_hex(16), **event.details}) for event in events]
    bodies = [
        json.dumps(event.model_dump(mode="json", exclude_none=True) | {"details": _digest(text.encode()).hex()})
        for event, text in zip(events, details, strict=True)
    ]
    await connection.execute("SELECT conserje.append_audit($1, $2, $3)", bodies, [e.user for e in events], details)


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


@dataclass(frozen=True)
class AuditTrail:
    pool: Pool

    async def add(self, event: Event) -> None:
        async with self.pool.acquire() as connection, audited(connection) as events:
            events.append(event)

    async def find(
        self, *, since: datetime | None = None, until: datetime | None = None, **fields: str | None
    ) -> AsyncGenerator[State]:
        """Records whose fields have the given values, oldest first. `details` is None once erased."""
        query = """SELECT a.seq, a.body, a.hash, d.body AS details
                   FROM conserje.audit a LEFT JOIN conserje.audit_details d USING (seq)
                   WHERE a.body::jsonb @> $1 AND ($4::text IS NULL OR a.body::jsonb ->> 'proposal' = $4)
                     AND ($2::timestamptz IS NULL OR (a.body::jsonb ->> 'at')::timestamptz >= $2)
                     AND ($3::timestamptz IS NULL OR (a.body::jsonb ->> 'at')::timestamptz < $3)
                   ORDER BY seq"""
        wanted = {name: value for name, value in fields.items() if value is not None}
        async with self.pool.acquire() as connection, connection.transaction():
            async for row in connection.cursor(query, wanted, since, until, wanted.get("proposal")):
                details = row["details"] and {k: v for k, v in json.loads(row["details"]).items() if k != "salt"}
                yield {"seq": row["seq"], **json.loads(row["body"]), "details": details, "hash": row["hash"].hex()}

    async def verify(self, known_head: str | None = None) -> Verification:
        """Recompute the chain. `known_head` is a hash from an earlier check, which must still be in it."""
        query = """SELECT a.*, d.body AS details
                   FROM conserje.audit a LEFT JOIN conserje.audit_details d USING (seq) ORDER BY seq"""
        count, previous, problem, anchored = 0, b"", None, not known_head
        async with self.pool.acquire() as connection, connection.transaction(isolation="repeatable_read"):
            head = await connection.fetchrow("SELECT seq, hash FROM conserje.audit_head")
            async for row in connection.cursor(query, prefetch=1000):
                if problem := _fault(count + 1, previous, **row):
                    break
                count, previous = count + 1, row["hash"]
                anchored = anchored or previous.hex() == known_head
        if not problem and (head is None or tuple(head) != (count, previous)):
            problem = f"Records after {count} were removed."
        if not problem and not anchored:
            problem = "The known hash is not in the chain: it was rewritten or cut short."
        return Verification(valid=problem is None, records=count, head=previous.hex(), problem=problem)


def _fault(expected: int, previous: bytes, seq: int, body: str, hash: bytes, details: str | None) -> str | None:
    if seq != expected:
        return f"Record {expected} was removed."
    if hash != _digest(previous + f"{seq} {body}".encode()):
        return f"Record {seq} was edited or moved."
    if details is not None and json.loads(body)["details"] != _digest(details.encode()).hex():
        return f"The details of record {seq} were edited."
    return None
