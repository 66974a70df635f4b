"""What employees really ask, as whole runs. Today is Friday 11 December 2026."""

import pytest

from plugins.base.errors import ConserjeError
from tests.leave.conftest import FRIDAY, MANAGER
from tests.support.team import Harness, call, claim, plan, task

NOTICE = (
    "Las vacaciones se piden con al menos 2 días naturales de antelación, a través de Conserje, y las aprueba el "
    "responsable directo."
)


@pytest.fixture
def team(resources):
    resources.clock = lambda: FRIDAY
    harness = Harness(resources)
    harness.model.always("documents", call("report", findings=[]))
    return harness


async def ask(team, text, tool, conversation=None, *, user="employee@example.com", revises=False, **arguments):
    writes = [tool] if tool in ("request_leave", "cancel_leave", "decide_leave") else []
    correction = {"revises": 1, "follows": True} if revises else {}
    team.model.says("supervisor", plan(task("leave", text, writes=writes, **correction)))
    team.model.says("leave", call(tool, **arguments))
    return await team.ask(text, conversation, user=user)


async def requests(pool):
    rows = await pool.fetch(
        "SELECT first_day::text, state FROM hr.requests "
        "WHERE email = 'employee@example.com' AND first_day > $1 ORDER BY id",
        FRIDAY.date(),
    )
    return [tuple(row) for row in rows]


async def test_the_balance_is_live_with_pending_days_and_carry_over(team):
    await team.approve(
        (await ask(team, "quiero el 15 y el 16 de diciembre", "request_leave", when="el 15 y el 16")).proposals[0]
    )
    answer = await ask(team, "cuantos dias me quedan", "leave_balance")
    assert (answer.status, answer.citations[0].kind) == ("answered", "record")
    for part in ("es de 15 días", "del año anterior: 3", "pendientes de aprobación: 2"):
        assert part in answer.answer


async def test_a_vague_wish_gets_policy_balance_cover_and_a_card_that_a_second_thought_replaces(team, pool):
    def quote_the_policy(request):
        number = int(request.text[: request.text.index(NOTICE)].rpartition("\n[")[2].partition("]")[0])
        return call("report", findings=[claim(NOTICE, number)])

    team.model.says("documents", quote_the_policy)
    first = await ask(
        team,
        "Quiero irme unos días la semana que viene, ¿qué hago?",
        "request_leave",
        when="la semana que viene",
        length="unos días",
    )
    positions = [first.answer.index(part) for part in (NOTICE, "Tu saldo", "cobertura")]
    assert (first.status, positions) == ("needs_approval", sorted(positions))
    assert first.citations[0].source.endswith("vacaciones.md")

    second = await ask(team, "mejor dos semanas", "request_leave", first, revises=True, length="dos semanas")
    (card,) = await team.pending()
    assert (card.id, card.arguments["first_day"], card.arguments["last_day"]) == (
        second.proposals[0].id,
        "2026-12-14",
        "2026-12-25",
    )
    with pytest.raises(ConserjeError):
        await team.approve(first.proposals[0])
    assert await requests(pool) == []


async def test_a_conflict_offers_the_nearest_dates_and_one_word_takes_them(team):
    offer = await ask(team, "Quiero librar del 18 al 22 de enero", "request_leave", when="del 18 al 22 de enero")
    assert (offer.status, offer.proposals) == ("needs_input", ())
    assert (await team.ask("la primera", offer)).proposals[0].arguments["first_day"] == "2027-01-25"


async def test_the_new_year_and_a_half_day_are_charged_to_the_right_years(team, pool):
    for text in ("28 December to 5 January", "the morning of 12 March"):
        assert (await team.approve((await ask(team, text, "request_leave", when=text)).proposals[0])).state == "done"
    rows = await pool.fetch("SELECT year, days::float FROM hr.charges ORDER BY request DESC, year DESC LIMIT 3")
    assert [tuple(row) for row in rows] == [(2027, 0.5), (2027, 2), (2026, 4)]


async def test_of_two_requests_that_only_together_exceed_the_balance_the_second_fails(team, pool):
    cards = [
        (await ask(team, text, "request_leave", when=text)).proposals[0]
        for text in ("7 to 25 June", "6 to 24 September")
    ]
    first, second = [await team.approve(card) for card in cards]
    assert (first.state, second.state) == ("done", "failed")
    assert "2027" in second.problem
    assert await requests(pool) == [("2027-06-07", "pending")]


async def test_confirming_is_not_approval_and_a_new_conversation_learns_the_managers_decision(team, pool):
    card = (await ask(team, "Quiero librar el 4 de marzo", "request_leave", when="el 4 de marzo")).proposals[0]
    number = (await team.approve(card)).receipt.reference
    assert "pendiente de aprobación" in (await ask(team, "¿Me lo han aprobado?", "leave_status")).answer

    manager = await team.caller(MANAGER)
    (message,) = await team.assistant.messages.undelivered(manager.id)
    (offered,) = (await team.assistant.choose(manager, message.id, 0)).proposals
    await team.approve(offered, user=MANAGER)
    answer = await ask(team, "¿Me lo han aprobado?", "leave_status")
    assert answer.findings[0].statement.startswith(f"La solicitud {number}")
    assert "aprobada por Marta Ibáñez" in answer.answer
    assert await requests(pool) == [("2027-03-04", "approved")]


async def test_who_is_out_never_says_why(team, pool):
    answer = await ask(team, "Who on my team is out?", "team_calendar")
    away = await pool.fetch(
        """SELECT name, note FROM hr.requests JOIN hr.staff USING (email)
           WHERE manager = $1 AND note <> '' AND last_day >= $2""",
        *(MANAGER, FRIDAY.date()),
    )
    assert len(away) == 4
    everything = answer.model_dump_json() + str(await team.trace(answer))
    assert all(name in answer.answer and note not in everything for name, note in away)


async def test_book_block_and_tell_are_three_cards_decided_one_by_one(team, pool):
    checked = await ask(team, "Would 1 to 3 March work?", "check_leave", when="1 to 3 March")
    team.model.says(
        "supervisor",
        plan(
            task("leave", "Book it", writes=["request_leave"], follows=True),
            task("actions", "block my calendar", writes=["create_event"], needs=[1]),
            task("actions", "tell my manager", writes=["send_mail"], needs=[1]),
        ),
    )
    mail = call("send_mail", to=["my manager"], subject="Leave", body="I have asked for some days off.")
    block = call("create_event", day="1 March to 3 March 2027", all_day=True)
    team.model.says("leave", call("request_leave"))
    team.model.always("actions", lambda request: mail if "send_mail" in request.tools else block)
    answer = await team.ask("Book it, block my calendar and tell my manager", checked)
    cards = {card.tool: card for card in answer.proposals}
    assert "2027-03-01" in str(cards["create_event"].arguments)
    assert cards["send_mail"].arguments["to"] == [MANAGER]

    assert (await team.approve(cards["request_leave"])).state == "done"
    assert (await team.reject(cards["create_event"])).state == "rejected"
    assert [card.tool for card in await team.pending()] == ["send_mail"]
    assert (await team.approve(cards["send_mail"])).state == "done"
    assert await requests(pool) == [("2027-03-01", "pending")]


async def test_a_small_model_is_not_even_asked_for_a_plain_question(resources):
    answer = await Harness(resources, "small").ask("How many vacation days do I still have?")
    assert (answer.specialists, answer.usage.model_calls) == (("leave",), 0)
    assert "carried over: 3" in answer.answer
