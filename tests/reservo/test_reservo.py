import asyncio
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from app.local.sample.staff import staff
from plugins.base.errors import Refused
from tests.mcp.talk import attempt
from tests.support.team import Harness, call, claim, plan, task

FOLDER = Path(__file__).parents[2] / "examples" / "reservo"
BOOK = "Book Focus tomorrow at 10 for 3 hours"
BOOKING = call("book_room", **{"room": "Focus", "start.day": "tomorrow", "start.time": "at 10", "hours": "3 hours"})
FEE = "Cancelling a room booking is free until 2 hours before it starts; after that, the charge is 50% of its price."


def quote_the_fee(request):
    number = int(request.text[: request.text.index(FEE)].rpartition("\n[")[2].partition("]")[0])
    return call("report", findings=[claim(FEE, number)])


async def test_a_weak_model_lists_quotes_and_compares(resources):
    team = Harness(resources, "small", team=FOLDER / "team.toml")
    rooms = await team.ask("Show me the meeting rooms")
    assert all(room in rooms.answer for room in ("Focus", "Studio", "Boardroom"))
    assert "6000" in (await team.ask("What would Focus cost for 3 hours on the pro tier?")).answer
    assert "7500" in (await team.ask("What would Focus cost for 3 hours?", user="hr@example.com")).answer
    compared = await team.ask("Compare the basic and pro rates for Focus, 3 hours")
    assert "| 7500 | 6000 |" in compared.answer
    assert (compared.specialists, len(compared.citations), team.model.requests) == (("pricing",), 2, [])


async def test_the_policy_is_read_before_booking_and_a_policy_question_is_handed_over(resources, pool):
    team = Harness(resources, team=FOLDER / "team.toml")
    team.model.always("policy", quote_the_fee)
    team.model.says("supervisor", plan(task("booking", BOOK, writes=["book_room"]))).says("booking", BOOKING)
    answer = await team.ask(BOOK)
    assert ([request.agent for request in team.model.requests], answer.status) == (
        ["supervisor", "policy", "booking"],
        "needs_approval",
    )
    assert await pool.fetchval("SELECT count(*) FROM reservo.bookings") == 0
    assert "6000" in (await team.approve(answer.proposals[0])).receipt.summary

    question = "What is the charge for cancelling a room booking?"
    team.model.says("supervisor", plan(task("booking", question))).says("booking", call("decline", to="policy"))
    assert (await team.ask(question)).citations[0].source.endswith("cancellation.md")

    question = "What are the Boardroom's opening hours?"
    team.model.says("supervisor", plan(task("policy", question))).always("policy", call("report", findings=[]))
    team.model.always("supervisor", plan())
    assert (await team.ask(question)).status == "not_found"


async def test_a_room_is_booked_through_the_mounted_team(resources, pool):
    team = Harness(resources, team=FOLDER / "mounted.toml")
    plans = [plan(task(name, BOOK, writes=["book_room"])) for name in ("rooms", "booking")]
    team.model.says("supervisor", *plans).says("rooms.policy", quote_the_fee).says("rooms.booking", BOOKING)
    answer = await team.ask(BOOK)
    assert answer.usage.model_calls == 4
    assert (await team.approve(answer.proposals[0])).state == "done"
    assert [tuple(row) for row in await pool.fetch("SELECT room, cents FROM reservo.bookings")] == [("Focus", 6000)]


@pytest.fixture
async def tools(resources):
    plugin = await Harness(resources, team=FOLDER / "team.toml").installation.plugins.of("booking")
    return {tool.name: tool for tool in await plugin.tools()}


def book(tools, ahead, **who):
    start = (datetime.now(UTC) + ahead).isoformat()
    return tools["book_room"].execute(tools["book_room"].exact(room="Focus", start=start, hours=3), attempt(**who))


async def test_fifty_concurrent_requests_never_double_book(tools, pool):
    tries = (book(tools, timedelta(days=2, minutes=n), user=person.email) for n, person in enumerate(staff()[:50]))
    results = await asyncio.gather(*tries, return_exceptions=True)
    assert sum(isinstance(result, Refused) and "taken" in str(result) for result in results) == 49
    assert await pool.fetchval("SELECT count(*) FROM reservo.bookings") == 1


async def test_cancelling_is_free_until_two_hours_before_and_only_for_the_member(tools):
    cancel = tools["cancel_booking"]
    for minutes, charge in ((125, "0 cents"), (115, "3000 cents")):
        booking = cancel.exact(booking_id=int((await book(tools, timedelta(minutes=minutes))).reference))
        with pytest.raises(Refused):
            await cancel.execute(booking, attempt("hr@example.com"))
        receipt = await cancel.execute(booking, attempt(key=str(minutes)))
        assert f"Charge: {charge}" in receipt.summary
        assert await cancel.reconcile(booking, attempt(key=str(minutes))) == receipt
