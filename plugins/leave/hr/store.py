"""The HR server's tables. Permissions are the service's job."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path

from plugins.base.postgres import Connection, Pool, migrate
from plugins.leave.contract import Absence, Balance, NewRequest, Period, Person, Request, RequestState
from plugins.leave.hr.planner import Booked
from plugins.text.words import words

MIGRATIONS = Path(__file__).parent / "migrations"

_STAFF = "SELECT email, name, manager, region, active FROM hr.staff WHERE "
_SPAN = "first_day, last_day, half, starts_midday, ends_midday"
_LIVE = "r.state IN ('pending', 'approved')"
_REQUESTS = """
    SELECT r.id, r.first_day, r.last_day, r.half, r.starts_midday, r.ends_midday, r.state, r.note, r.comment,
           (SELECT sum(days) FROM hr.charges WHERE request = r.id) AS days,
           jsonb_build_object('name', s.name, 'email', s.email) AS employee,
           (SELECT jsonb_build_object('name', name, 'email', email) FROM hr.staff
            WHERE email = s.manager AND active) AS approver,
           (SELECT jsonb_build_object('name', name, 'email', email) FROM hr.staff
            WHERE email = r.decided_by) AS decided_by
    FROM hr.requests r JOIN hr.staff s USING (email) WHERE """


async def install(pool: Pool) -> None:
    await migrate(pool, "hr", MIGRATIONS)


@dataclass(frozen=True)
class Member:
    email: str
    name: str
    manager: str | None
    region: str
    active: bool = True

    @property
    def person(self) -> Person:
        return Person(name=self.name, email=self.email)


@dataclass(frozen=True)
class Allowance:
    email: str
    year: int
    entitled: Decimal
    carried_over: Decimal = Decimal(0)
    taken_elsewhere: Decimal = Decimal(0)


@dataclass(frozen=True)
class Store:
    connection: Connection

    async def lock(self, name: str) -> None:
        """Held until the transaction ends."""
        await self.connection.execute("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", f"hr {name}")

    async def member(self, email: str | None) -> Member | None:
        row = await self.connection.fetchrow(_STAFF + "email = lower($1)", email)
        return Member(**row) if row else None

    async def members(self) -> list[Member]:
        return [Member(**row) for row in await self.connection.fetch(_STAFF + "true")]

    async def called(self, given_names: Sequence[str]) -> list[Member]:
        rows = await self.connection.fetch(_STAFF + "active AND given_name = ANY($1) ORDER BY name", given_names)
        return [Member(**row) for row in rows]

    async def reports(self, manager: str | None) -> list[str]:
        rows = await self.connection.fetch("SELECT email FROM hr.staff WHERE active AND manager = $1", manager)
        return [row["email"] for row in rows]

    async def balances(self, email: str) -> list[Balance]:
        rows = await self.connection.fetch(
            """SELECT year, entitled, carried_over, taken, pending,
                      entitled + carried_over - taken - pending AS available
               FROM hr.balances b, LATERAL (
                   SELECT b.taken_elsewhere + coalesce(sum(days) FILTER (WHERE state = 'approved'), 0) AS taken,
                          coalesce(sum(days) FILTER (WHERE state = 'pending'), 0) AS pending
                   FROM hr.requests r JOIN hr.charges c ON c.request = r.id
                   WHERE r.email = b.email AND c.year = b.year) used
               WHERE email = $1 ORDER BY year""",
            email,
        )
        return [Balance(**row) for row in rows]

    async def booked(self, emails: Sequence[str], since: date) -> list[Booked]:
        rows = await self.connection.fetch(
            f"""SELECT id, email, {_SPAN} FROM hr.requests r
                WHERE email = ANY($1) AND last_day >= $2 AND {_LIVE}""",
            emails,
            since,
        )
        return [Booked(**row) for row in rows]

    async def absences(self, emails: Sequence[str], period: Period) -> list[Absence]:
        rows = await self.connection.fetch(
            f"""SELECT s.name, {_SPAN}, state = 'approved' AS approved
                FROM hr.requests r JOIN hr.staff s USING (email)
                WHERE email = ANY($1) AND last_day >= $2 AND first_day <= $3 AND {_LIVE} ORDER BY first_day, s.name""",
            emails,
            period.first_day,
            period.last_day,
        )
        return [Absence(**row) for row in rows]

    async def request(self, number: int) -> Request | None:
        return next(iter(await self._requests("r.id = $2", 1, number)), None)

    async def requests_of(self, email: str, limit: int) -> list[Request]:
        return await self._requests("r.email = $2", limit, email)

    async def undecided(self, decider: str, everyone: bool, limit: int) -> list[Request]:
        where = "r.state = 'pending' AND s.active AND r.email <> $2 AND (s.manager = $2 OR $3)"
        return await self._requests(where, limit, decider, everyone)

    async def add(self, email: str, new: NewRequest, cost: Mapping[int, Decimal]) -> int:
        number: int = await self.connection.fetchval(
            f"INSERT INTO hr.requests (email, {_SPAN}, note) VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id",
            *(email, new.first_day, new.last_day, new.half, new.starts_midday, new.ends_midday, new.note),
        )
        await self.connection.executemany(
            "INSERT INTO hr.charges VALUES ($1, $2, $3)", [(number, *charge) for charge in cost.items()]
        )
        return number

    async def settle(self, number: int, state: RequestState, by: str | None, comment: str = "") -> None:
        await self.connection.execute(
            "UPDATE hr.requests SET (state, decided_by, comment, changed_at) = ($2, $3, $4, now()) WHERE id = $1",
            *(number, state, by, comment),
        )

    async def written(self, actor: str, key: str) -> tuple[str, int] | None:
        query = "SELECT digest, request FROM hr.writes WHERE actor = $1 AND key = $2"
        row = await self.connection.fetchrow(query, actor, key)
        return (row["digest"], row["request"]) if row else None

    async def record(self, actor: str, key: str, digest: str, number: int) -> None:
        await self.connection.execute("INSERT INTO hr.writes VALUES ($1, $2, $3, $4)", actor, key, digest, number)

    async def save_members(self, members: Sequence[Member]) -> None:
        await self.connection.executemany(
            """INSERT INTO hr.staff VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (email)
               DO UPDATE SET (name, given_name, manager, region, active) = ($2, $3, $4, $5, $6)""",
            [(m.email, m.name, next(iter(words(m.name)), ""), m.manager, m.region, m.active) for m in members],
        )

    async def allowances(self) -> list[Allowance]:
        return [Allowance(**row) for row in await self.connection.fetch("SELECT * FROM hr.balances")]

    async def save_allowances(self, allowances: Sequence[Allowance]) -> None:
        await self.connection.executemany(
            """INSERT INTO hr.balances VALUES ($1, $2, $3, $4, $5) ON CONFLICT (email, year)
               DO UPDATE SET (entitled, carried_over, taken_elsewhere) = ($3, $4, $5)""",
            [(a.email, a.year, a.entitled, a.carried_over, a.taken_elsewhere) for a in allowances],
        )

    async def erase(self, email: str) -> bool:
        return bool(
            await self.connection.fetchval("DELETE FROM hr.staff WHERE email = lower($1) RETURNING true", email)
        )

    async def _requests(self, where: str, limit: int, *values: object) -> list[Request]:
        rows = await self.connection.fetch(f"{_REQUESTS} {where} ORDER BY r.id DESC LIMIT $1", limit, *values)
        return [Request(**row) for row in rows]
