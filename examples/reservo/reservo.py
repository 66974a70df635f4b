"""Reservo's MCP server: three rooms, with their bookings in PostgreSQL. It imports nothing of Conserje."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal

import asyncpg
from mcp.server.fastmcp import FastMCP
from mcp.types import CallToolResult, TextContent
from pydantic import AwareDatetime, Field

Room = Literal["Focus", "Studio", "Boardroom"]
Tier = Literal["basic", "pro", "team"]
Hours = Annotated[int, Field(ge=1, le=8)]

ROOMS = {
    "Focus": {"seats": 4, "equipment": "whiteboard", "cents_per_hour": 2500},
    "Studio": {"seats": 10, "equipment": "whiteboard, screen", "cents_per_hour": 4500},
    "Boardroom": {"seats": 20, "equipment": "screen, video conferencing", "cents_per_hour": 8000},
}
DISCOUNT_PERCENT = {"basic": 0, "pro": 20, "team": 30}
FREE_UNTIL = timedelta(hours=2)
LATE_PERCENT = 50
HORIZON = timedelta(days=90)

TABLES = """
    SELECT pg_advisory_xact_lock(hashtext('reservo'));
    CREATE SCHEMA IF NOT EXISTS reservo;
    CREATE TABLE IF NOT EXISTS reservo.members (id text PRIMARY KEY, tier text NOT NULL);
    CREATE TABLE IF NOT EXISTS reservo.bookings (
        id int GENERATED ALWAYS AS IDENTITY (START 101) PRIMARY KEY,
        member text NOT NULL, key text NOT NULL, room text NOT NULL, during tstzrange NOT NULL, cents int NOT NULL,
        cancel_key text, charge int, UNIQUE (member, key));
    INSERT INTO reservo.members VALUES ('sample-2', 'team'), ('sample-3', 'pro') ON CONFLICT DO NOTHING;
"""


@asynccontextmanager
async def database(_: FastMCP) -> AsyncIterator[Any]:
    async with asyncpg.create_pool(os.environ["RESERVO_DATABASE_URL"], min_size=1, max_size=5) as pool:
        await pool.execute(TABLES)
        yield pool


server = FastMCP("Reservo", lifespan=database, log_level="WARNING")


@server.tool(title="Rooms")
def list_rooms() -> list[dict[str, Any]]:
    """List the rooms, with their seats, equipment and full hourly rate."""
    return [{"room": name, **facts} for name, facts in ROOMS.items()]


@server.tool(title="Quote")
async def get_quote(room: Room, hours: Hours, tier: Tier | None = None) -> CallToolResult:
    """The price of a room for some hours, in cents. Without a tier, at the member's own."""
    charged = tier or await _tier()
    cents = _price(room, hours, charged)
    text = f"{room}, {charged}, {hours} h: {_money(cents)}."
    return _reply(text, room=room, tier=charged, hours=hours, price_in_cents=cents)


@server.tool(title="Book a room")
async def book_room(room: Room, start: AwareDatetime, hours: Hours) -> CallToolResult:
    """Book a room for the member."""
    cents, during = _price(room, hours, await _tier()), asyncpg.Range(start, start + timedelta(hours=hours))
    async with _pool().acquire() as connection, connection.transaction():
        await connection.execute("SELECT pg_advisory_xact_lock(hashtext($1))", f"reservo {room}")
        earlier = "SELECT id, cents FROM reservo.bookings WHERE member = $1 AND key = $2"
        booking = await connection.fetchrow(earlier, _member(), _key()) or await _book(connection, room, during, cents)
    text = _say("Booking {} made", "Reserva {} hecha").format(booking["id"])
    text += f": {room}, {start:%Y-%m-%d %H:%M}, {hours} h, {_money(booking['cents'])}."
    return _reply(text, id=booking["id"], price_in_cents=booking["cents"])


@server.tool(title="Cancel a booking")
async def cancel_booking(booking_id: Annotated[int, Field(ge=1, lt=2**31)]) -> CallToolResult:
    """Cancel one of the member's bookings. A late cancellation is charged."""
    charge = await _pool().fetchval(
        """UPDATE reservo.bookings SET cancel_key = $3,
               charge = coalesce(charge, CASE WHEN lower(during) - now() >= $4 THEN 0 ELSE cents * $5 / 100 END)
           WHERE id = $1 AND member = $2 AND (cancel_key = $3 OR cancel_key IS NULL AND lower(during) > now())
           RETURNING charge""",
        *(booking_id, _member(), _key(), FREE_UNTIL, LATE_PERCENT),
    )
    if charge is None:
        raise ValueError(_say("You have no such booking still to come.", "No tienes esa reserva pendiente."))
    text = _say("Booking {} cancelled. Charge: {}.", "Reserva {} cancelada. Cargo: {}.")
    return _reply(text.format(booking_id, _money(charge)), id=booking_id, charge_in_cents=charge)


async def _book(connection: Any, room: Room, during: Any, cents: int) -> Any:
    if not timedelta(0) < during.lower - datetime.now(UTC) <= HORIZON:
        raise ValueError(_say("A booking must start within the next 90 days.", "Solo se reserva a 90 días vista."))
    clash = "SELECT true FROM reservo.bookings WHERE room = $1 AND during && $2 AND cancel_key IS NULL"
    if await connection.fetchval(clash, room, during):
        raise ValueError(_say("{} is taken at that time.", "{} está ocupada a esa hora.").format(room))
    return await connection.fetchrow(
        "INSERT INTO reservo.bookings (member, key, room, during, cents) VALUES ($1, $2, $3, $4, $5) RETURNING *",
        *(_member(), _key(), room, during, cents),
    )


def _price(room: str, hours: int, tier: str) -> int:
    return ROOMS[room]["cents_per_hour"] * hours * (100 - DISCOUNT_PERCENT[tier]) // 100


async def _tier() -> str:
    return await _pool().fetchval("SELECT tier FROM reservo.members WHERE id = $1", _member()) or "basic"


def _pool() -> Any:
    return server.get_context().request_context.lifespan_context


def _meta(name: str) -> Any:
    """What Conserje sends beside the arguments, where no model can reach it."""
    return server.get_context().request_context.meta.model_extra[f"conserje/{name}"]


def _member() -> str:
    return _meta("caller")["id"]


def _key() -> str:
    return _meta("idempotency-key")


def _say(english: str, spanish: str) -> str:
    return spanish if _meta("language") == "es" else english


def _money(cents: int) -> str:
    return _say("{} cents (€{}.{:02})", "{} céntimos ({},{:02} €)").format(cents, *divmod(cents, 100))


def _reply(text: str, **data: Any) -> CallToolResult:
    return CallToolResult(content=[TextContent(type="text", text=text)], structuredContent=data)


if __name__ == "__main__":
    server.run()
