"""Stored proposals. Each change of state commits with its audit record."""

from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime

from app.core.failures import for_employee
from app.core.records import Event
from app.core.results import Proposal, ProposalState
from app.store.audit import audited
from app.store.memory import add_episode
from app.store.messages import post
from plugins.base import Caller, Receipt, State
from plugins.base.errors import Conflict, ConserjeError, NoEffect, NotFound
from plugins.base.postgres import Connection, Pool
from plugins.text.phrases import Phrase

_COLUMNS = ", ".join(Proposal.model_fields)
_SELECT = f"SELECT {_COLUMNS} FROM conserje.proposals"
_NEXT: dict[ProposalState, tuple[ProposalState, ...]] = {
    "pending": ("executing", "rejected", "expired", "superseded"),
    "executing": ("done", "failed", "unknown", "pending"),
    "unknown": ("done", "failed"),
}
_UNDER_WAY = Phrase("This has already been approved.", "Esto ya se ha aprobado.")
_TOO_LATE: dict[ProposalState, Phrase] = {
    "rejected": Phrase(
        "You had already turned this down. Ask again if you want it.",
        "Ya lo habías descartado. Pídelo de nuevo si lo quieres.",
    ),
    "expired": Phrase(
        "This has expired. Ask again if you want it.", "Esto ha caducado. Pídelo de nuevo si lo quieres."
    ),
    "superseded": Phrase(
        "A newer version has replaced this. Look for it among your approvals.",
        "Una versión más reciente lo ha sustituido. Búscala entre tus aprobaciones.",
    ),
}


def too_late(proposal: Proposal) -> Conflict:
    error = Conflict(f"Proposal {proposal.id} is {proposal.state}, so it cannot change. Ask again for a new one.")
    return error.telling(_TOO_LATE.get(proposal.state, _UNDER_WAY))


class WritesOff(NoEffect):
    code = "writes_off"

    def __init__(self) -> None:
        super().__init__("An operator has switched all writes off. The proposal is kept: approve it again later.")


@dataclass(frozen=True)
class Proposals:
    pool: Pool

    async def add(self, proposal: Proposal, caller: Caller, replaces: str | None = None, *, edit: bool = False) -> None:
        """Store a proposal, killing the one that it replaces. Fails if that one has been decided meanwhile."""
        async with self.pool.acquire() as connection, audited(connection) as events:
            serves = {proposal.run_id: proposal.task_id}
            if replaces:
                old = await _get(connection, caller.id, replaces)
                serves |= old.serves
                events.append(_event(await _move(connection, old, "superseded"), caller, actor=edit))
            values = proposal.model_dump(mode="json") | {
                name: getattr(proposal, name) for name in ("user_id", "task_id", "version", "notes")
            }
            await connection.execute(
                f"""INSERT INTO conserje.proposals ({_COLUMNS})
                    SELECT {_COLUMNS} FROM jsonb_populate_record(NULL::conserje.proposals, $1)""",
                values | {"serves": serves},
            )
            events.append(_event(proposal, caller, actor=edit).model_copy(update={"decision": "held"}))

    async def get(self, user_id: str, proposal_id: str) -> Proposal:
        async with self.pool.acquire() as connection:
            return await _get(connection, user_id, proposal_id)

    async def open(self, user_id: str) -> list[Proposal]:
        rows = await self.pool.fetch(
            f"{_SELECT} WHERE user_id = $1 AND state IN ('pending', 'executing', 'unknown') ORDER BY created_at",
            user_id,
        )
        return [Proposal(**row) for row in rows]

    async def of_runs(self, run_ids: Collection[str]) -> list[Proposal]:
        rows = await self.pool.fetch(f"{_SELECT} WHERE run_id = ANY($1) ORDER BY created_at", list(run_ids))
        return [Proposal(**row) for row in rows]

    async def receipts(self, user_id: str, run_id: str) -> dict[str, Receipt]:
        """What has been carried out for a run's plan, by task."""
        rows = await self.pool.fetch(
            """SELECT serves ->> $2 AS task, receipt FROM conserje.proposals
               WHERE user_id = $1 AND state = 'done' AND serves ? $2""",
            user_id,
            run_id,
        )
        return {row["task"]: Receipt(**row["receipt"]) for row in rows}

    async def unsettled_users(self, now: datetime) -> list[str]:
        """Who has a proposal that has lapsed, or that may be stuck."""
        rows = await self.pool.fetch(
            """SELECT DISTINCT user_id FROM conserje.proposals
               WHERE state = 'executing' OR (state = 'pending' AND expires_at <= $1)""",
            now,
        )
        return [row["user_id"] for row in rows]

    @asynccontextmanager
    async def claim(self, caller: Caller, proposal_id: str, *, wait: bool = True) -> AsyncIterator["Claim | None"]:
        """Hold one proposal against every other process. None if someone else has it and `wait` is false.

        The lock belongs to the connection, so it ends with a dead process: `executing` with no lock means stuck.
        """
        key = f"proposal {proposal_id}"
        async with self.pool.acquire() as connection:
            await _get(connection, caller.id, proposal_id)
            function = "pg_advisory_lock" if wait else "pg_try_advisory_lock"
            released = False
            try:
                if await connection.fetchval(f"SELECT {function}(hashtextextended($1, 0))", key) is False:
                    released = True
                    yield None
                    return
                yield Claim(connection, caller, await _get(connection, caller.id, proposal_id))
                released = await connection.fetchval("SELECT pg_advisory_unlock(hashtextextended($1, 0))", key)
            finally:
                if not released:
                    connection.terminate()

    async def writes_enabled(self) -> bool:
        return bool(await self.pool.fetchval("SELECT enabled FROM conserje.switches WHERE name = 'writes'"))

    async def switch_writes(self, enabled: bool, operator: str) -> None:
        async with self.pool.acquire() as connection, audited(connection) as events:
            await connection.execute("UPDATE conserje.switches SET enabled = $1 WHERE name = 'writes'", enabled)
            events.append(Event(event="switch", user=operator, outcome="writes on" if enabled else "writes off"))


@dataclass
class Claim:
    """Every change goes through the connection that holds the lock: whoever loses it can record nothing more."""

    connection: Connection
    caller: Caller
    proposal: Proposal

    async def move(
        self,
        state: ProposalState,
        *,
        decided: bool = False,
        receipt: Receipt | None = None,
        problem: ConserjeError | None = None,
        seconds: float | None = None,
    ) -> None:
        """`decided` records the caller as the one who chose this."""
        async with audited(self.connection) as events:
            switch = "SELECT enabled FROM conserje.switches WHERE name = 'writes' FOR SHARE"
            if state == "executing" and not await self.connection.fetchval(switch):
                raise WritesOff
            moved = await _move(self.connection, self.proposal, state, receipt, problem)
            if receipt:
                await add_episode(self.connection, moved, receipt)
                for notice in receipt.notices:
                    await post(self.connection, notice, self.caller.id)
            events.append(_event(moved, self.caller, actor=decided).model_copy(update={"seconds": seconds}))
        self.proposal = moved

    async def note(self, facts: State) -> None:
        await self.connection.execute(
            "UPDATE conserje.proposals SET notes = notes || $2 WHERE id = $1", self.proposal.id, facts
        )
        self.proposal = self.proposal.model_copy(update={"notes": self.proposal.notes | facts})


async def line_up(connection: Connection, cards: Sequence[Proposal]) -> None:
    """Date an answer's cards from that answer, one after another, so that every list of them has its order."""
    await connection.execute(
        """UPDATE conserje.proposals SET created_at = now() + array_position($1, id) * interval '1 microsecond'
           WHERE state = 'pending' AND id = ANY($1)""",
        [card.id for card in cards],
    )


async def _get(connection: Connection, user_id: str, proposal_id: str) -> Proposal:
    row = await connection.fetchrow(f"{_SELECT} WHERE id = $1 AND user_id = $2", proposal_id, user_id)
    if row is None:
        raise NotFound(f"You have no proposal {proposal_id!r}. `conserje approvals` lists yours.")
    return Proposal(**row)


async def _move(
    connection: Connection,
    proposal: Proposal,
    state: ProposalState,
    receipt: Receipt | None = None,
    problem: ConserjeError | None = None,
) -> Proposal:
    row = state in _NEXT.get(proposal.state, ()) and await connection.fetchrow(
        f"""UPDATE conserje.proposals SET state = $3, receipt = $4, problem = $5, plain_problem = $6
            WHERE id = $1 AND state = $2 RETURNING {_COLUMNS}""",
        proposal.id,
        proposal.state,
        state,
        receipt and receipt.model_dump(mode="json", exclude={"notices"}),
        str(problem) if problem else None,
        for_employee(problem) if problem else {},
    )
    if not row:
        raise too_late(await _get(connection, proposal.user_id, proposal.id))
    return Proposal(**row)


def _event(proposal: Proposal, caller: Caller, *, actor: bool) -> Event:
    shown = proposal.model_dump(mode="json", include={"arguments", "origins", "preview", "receipt", "problem"})
    return Event(
        event="proposal",
        user=caller.id,
        actor=caller.id if actor else None,
        agent=proposal.specialist,
        tool=proposal.tool,
        decision="allowed" if proposal.state == "executing" else None,
        outcome=proposal.state,
        run=proposal.run_id,
        proposal=proposal.id,
        details={"email": caller.email, **shown},
    )
