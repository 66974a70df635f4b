"""Requests handed to people. The employee and the members of the named group can see one; nobody else."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from app.core.views import Escalation, Reason, Response
from app.store.messages import post
from plugins.base import Caller, Notice, Record
from plugins.base.errors import Conflict, NotFound, TooLarge
from plugins.base.postgres import Connection, Pool
from plugins.text.phrases import Phrase

_REPLIED = Phrase("{name} replied about “{question}”: {text}", "{name} ha respondido sobre «{question}»: {text}")
_WROTE = Phrase(
    "There is a new message in an escalation that you replied to.",
    "Hay un mensaje nuevo en una derivación a la que respondiste.",
)
_NEW = Phrase("There is a new request for your team.", "Hay una petición nueva para tu equipo.")
_CLOSED = Phrase(
    "This has been closed. Write to {employee} instead.", "Esto ya está cerrado. Escribe a {employee} directamente."
)
_FULL = Phrase(
    "This thread has reached {limit} messages. Carry on by mail.",
    "Este hilo ha llegado a {limit} mensajes. Sigue por correo.",
)
MAX_REPLIES = 200
MAX_TOLD = 50
_SELECT = """SELECT e.id, run_id, p.email AS employee, to_group AS "group", reason, shared, replies, state, created_at,
                    awaits_group, (SELECT jsonb_object_agg(email, name) FROM conserje.people WHERE email = ANY(
                        p.email || ARRAY(SELECT reply ->> 'by' FROM jsonb_array_elements(replies) reply))) AS names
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


async def refer(connection: Connection, referral: Referral) -> str:
    """File an escalation and return its id. The same one filed again reopens the first, as that was."""
    filed: str = await connection.fetchval(
        """INSERT INTO conserje.escalations (id, run_id, user_id, to_group, reason, shared)
           VALUES ($1, $2, $3, $4, $5, $6)
           ON CONFLICT (run_id, to_group, reason) DO UPDATE SET state = 'open', awaits_group = true RETURNING id""",
        *referral.model_dump().values(),
    )
    return filed


@dataclass(frozen=True)
class Escalations:
    pool: Pool

    async def file(self, caller: Caller, referral: Referral) -> Escalation:
        """A later note on the same answer joins its thread."""
        async with self.pool.acquire() as connection:
            filed = await refer(connection, referral)
        escalation, note = await self.get(caller, filed), referral.shared.get("note")
        latest = escalation.replies[-1].text if escalation.replies else escalation.shared.get("note")
        return await self.reply(caller, filed, note) if note and note != latest else escalation

    async def open(self, caller: Caller, escalation_id: str, group: str, text: str, members: Sequence[str]) -> None:
        """Once for each id. Members are told that there is one, and read it only if they are still in the group."""
        async with self.pool.acquire() as connection, connection.transaction():
            opened = await connection.fetchval(
                """INSERT INTO conserje.escalations (id, user_id, to_group, reason, shared)
                   VALUES ($1, $2, $3, 'asked', $4) ON CONFLICT DO NOTHING RETURNING true""",
                escalation_id,
                caller.id,
                group,
                {"question": text},
            )
            for member in members[:MAX_TOLD] if opened else ():
                await post(connection, Notice(recipient=member, text=_NEW.in_both()), caller.id, escalation_id)

    async def exists(self, escalation_id: str) -> bool:
        return bool(await self.pool.fetchval("SELECT true FROM conserje.escalations WHERE id = $1", escalation_id))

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
        """Either side writes, and the other is told. The employee's word reopens a closed one."""
        escalation = await self.get(caller, escalation_id)
        own = caller.email == escalation.employee
        if escalation.state == "closed" and not own:
            closed = Conflict(f"Escalation {escalation_id} is closed. Write to {escalation.employee} instead.")
            raise closed.telling(_CLOSED, employee=escalation.employee)
        if len(escalation.replies) >= MAX_REPLIES:
            raise TooLarge.saying(_FULL, "en", limit=MAX_REPLIES)
        response = Response(by=caller.email, text=text, at=datetime.now(UTC))
        wording = _REPLIED.in_both(name=caller.name, question=escalation.shared["question"][:120], text=text)
        # Someone who replied earlier may have left the group since, so their notice holds none of the thread.
        notices = (
            [Notice(recipient=one, text=_WROTE.in_both()) for one in escalation.names if one != caller.email]
            if own
            else [Notice(recipient=escalation.employee, text=wording)]
        )
        async with self.pool.acquire() as connection, connection.transaction():
            await connection.execute(
                """UPDATE conserje.escalations SET replies = replies || $2, awaits_group = $3,
                       state = CASE WHEN $3 THEN 'open' ELSE state END WHERE id = $1""",
                escalation_id,
                [response.model_dump(mode="json")],
                own,
            )
            for notice in notices:
                await post(connection, notice, caller.id, escalation_id)
        return await self.get(caller, escalation_id)

    async def close(self, caller: Caller, escalation_id: str) -> Escalation:
        await self.get(caller, escalation_id)
        await self.pool.execute(
            "UPDATE conserje.escalations SET state = 'closed', awaits_group = false WHERE id = $1", escalation_id
        )
        return await self.get(caller, escalation_id)


def _reader(caller: Caller) -> tuple[str, list[str]]:
    return caller.id, sorted(caller.groups or ())
