"""Requests handed to people. The employee and the members of the named group can see one; nobody else."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from app.store.messages import post
from plugins.base import Caller, Notice, Record
from plugins.base.errors import Conflict, Forbidden, NotFound
from plugins.base.postgres import Connection, Pool
from plugins.language.phrases import Phrase

Reason = Literal["unverified", "limit", "disputed"]
_REPLIED = Phrase("{name} replied about “{question}”: {text}", "{name} ha respondido sobre «{question}»: {text}")
_SELECT = """SELECT e.id, run_id, p.email AS employee, to_group AS "group", reason, shared, replies, state, created_at
             FROM conserje.escalations e JOIN conserje.people p ON p.id = e.user_id
             WHERE (e.user_id = $1 OR to_group = ANY($2))"""


class Referral(Record):
    id: str
    run_id: str
    user_id: str
    group: str
    reason: Reason
    shared: dict[str, str]
    """Exactly what the group is shown, besides the employee's address."""


class Response(Record):
    by: str
    text: str
    at: datetime


class Escalation(Record):
    id: str
    run_id: str
    employee: str
    group: str
    reason: Reason
    shared: dict[str, str]
    replies: tuple[Response, ...]
    state: Literal["open", "closed"]
    created_at: datetime


async def refer(connection: Connection, referral: Referral) -> str:
    """File an escalation and return its id. The same one filed again reopens the first."""
    filed: str = await connection.fetchval(
        """INSERT INTO conserje.escalations (id, run_id, user_id, to_group, reason, shared)
           VALUES ($1, $2, $3, $4, $5, $6)
           ON CONFLICT (run_id, to_group, reason) DO UPDATE SET shared = $6, state = 'open' RETURNING id""",
        *referral.model_dump().values(),
    )
    return filed


@dataclass(frozen=True)
class Escalations:
    pool: Pool

    async def file(self, caller: Caller, referral: Referral) -> Escalation:
        async with self.pool.acquire() as connection:
            filed = await refer(connection, referral)
        return await self.get(caller, filed)

    async def visible_to(self, caller: Caller, *, closed: bool = False) -> list[Escalation]:
        """Open ones, and the caller's own whatever their state: a reply stays readable after closing."""
        rows = await self.pool.fetch(
            f"{_SELECT} AND ($3 OR state = 'open' OR e.user_id = $1) ORDER BY created_at", *_reader(caller), closed
        )
        return [Escalation(**row) for row in rows]

    async def get(self, caller: Caller, escalation_id: str) -> Escalation:
        if (row := await self.pool.fetchrow(f"{_SELECT} AND e.id = $3", *_reader(caller), escalation_id)) is None:
            raise NotFound(f"You have no escalation {escalation_id!r}. `conserje escalations` lists yours.")
        return Escalation(**row)

    async def reply(self, caller: Caller, escalation_id: str, text: str) -> Escalation:
        escalation = await self.get(caller, escalation_id)
        if escalation.group not in (caller.groups or ()):
            raise Forbidden(f"Only members of {escalation.group!r} can reply to this escalation.")
        if escalation.state == "closed":
            raise Conflict(f"Escalation {escalation_id} is closed. Write to {escalation.employee} instead.")
        response = Response(by=caller.email, text=text, at=datetime.now(UTC))
        values = {"name": caller.name, "question": escalation.shared["question"][:120], "text": text}
        wording = {"en": _REPLIED("en", **values), "es": _REPLIED("es", **values)}
        async with self.pool.acquire() as connection, connection.transaction():
            await connection.execute(
                "UPDATE conserje.escalations SET replies = replies || $2 WHERE id = $1",
                escalation_id,
                [response.model_dump(mode="json")],
            )
            await post(
                connection, Notice.model_validate({"recipient": escalation.employee, "text": wording}), caller.id
            )
        return await self.get(caller, escalation_id)

    async def close(self, caller: Caller, escalation_id: str) -> Escalation:
        await self.get(caller, escalation_id)
        await self.pool.execute("UPDATE conserje.escalations SET state = 'closed' WHERE id = $1", escalation_id)
        return await self.get(caller, escalation_id)


def _reader(caller: Caller) -> tuple[str, list[str]]:
    return caller.id, sorted(caller.groups or ())
