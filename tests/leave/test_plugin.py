"""Today is Friday 11 December 2026."""

from contextlib import suppress
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.base import Briefing, Foreign, Nothing, Question
from plugins.base.errors import InvalidInput, Refused
from plugins.leave.wishes import Unclear, find_query
from tests.leave.conftest import COLLEAGUE, FRIDAY, HR, MANAGER
from tests.mcp.talk import attempt
from tests.support.jobs import job

REQUEST = "request_leave"


def dates(turn):
    return " ".join(filter(None, (turn.arguments[name] for name in ("first_day", "last_day", "half"))))


async def converse(talk, first, *replies):
    turn = await talk.say(first, REQUEST)
    for reply in replies:
        turn = await talk.say(reply, REQUEST, follows=True)
    return turn


WISHES = {
    ("tres días libres la semana que viene",): "2026-12-14 2026-12-16",
    ("Quiero irme unos días la semana que viene",): "2026-12-14 2026-12-16",
    ("I want next week off",): "2026-12-14 2026-12-18",
    ("del 28 de diciembre al 5 de enero",): "2026-12-28 2027-01-05",
    ("cuatro días a partir del 30 de diciembre",): "2026-12-30 2027-01-05",
    ("el martes por la tarde",): "2026-12-15 2026-12-15 afternoon",
    ("medio día el martes", "por la mañana"): "2026-12-15 2026-12-15 morning",
    ("half a day", "Tuesday", "afternoon"): "2026-12-15 2026-12-15 afternoon",
    ("quiero vacaciones", "el jueves y el viernes"): "2026-12-17 2026-12-18",
    ("quiero dos días", "el jueves"): "2026-12-17 2026-12-18",
    ("vacaciones en marzo", "3"): "2027-03-01 2027-03-03",
    ("a partir del 8 de marzo", "hasta el 10 de marzo"): "2027-03-08 2027-03-10",
    ("tres días la semana que viene", "mejor dos semanas"): "2026-12-14 2026-12-25",
    ("una semana en abril",): "2027-04-05 2027-04-09",
    ("two weeks", "from 22 March"): "2027-03-22 2027-04-02",
    ("tres días la semana que viene", "mejor desde el miércoles"): "2026-12-16 2026-12-18",
    ("tres días la semana que viene", "mejor solo el jueves"): "2026-12-17 2026-12-17",
    ("el 30 de febrero", "el 26 de febrero"): "2027-02-26 2027-02-26",
    ("del 18 al 22 de enero", "sí"): "2027-01-25 2027-01-29",
    ("del 18 al 22 de enero", "la segunda"): "2027-01-11 2027-01-15",
    ("el martes", "mejor Nochebuena"): "2026-12-24 2026-12-24",
    ("el 24 de diciembre, Nochebuena",): "2026-12-24 2026-12-24",
    ("tres días en Navidad", "el 21"): "2026-12-21 2026-12-23",
    ("dos semanas en verano", "el 5 de julio"): "2027-07-05 2027-07-16",
    ("tres días entre el 1 y el 12 de marzo",): "2027-03-01 2027-03-03",
    ("two hours off on Tuesday", "the afternoon"): "2026-12-15 2026-12-15 afternoon",
    ("el 2 de marzo y el 9 de marzo", "2"): "2027-03-09 2027-03-09",
}


async def test_dates_come_from_the_employees_words(talk):
    found = {}
    for said in WISHES:
        conversation = talk(language="es")
        found[said] = dates(await converse(conversation, *said))
        assert len(conversation.pending) == 1
    assert found == WISHES


async def test_what_is_unclear_or_impossible_is_asked(talk):
    for said, expected in {
        "I want some leave": "Which days",
        "three days off": "Which days",
        "off on 03/04": "Which do you mean",
        "2.5 days from Monday": "half day",
        "from Tuesday afternoon to Thursday": "half day",
        "two hours on Tuesday": "whole or half days",
        "next week except Wednesday": "“except wednesday”",
        "from 15 March until Easter": "What are the dates",
        "today": "2 days of notice",
        "12 to 13 December": "working day",
        "from 1 March to 2 April": "At most 15",
        "18 to 22 January": "as many people away",
        "5 May 2028": "not loaded your balance for 2028",
        "9999 days from Monday": "up to a year",
    }.items():
        turn = await converse(talk(), said)
        assert isinstance(turn.outcome, Question), said
        assert expected in turn.outcome.text, said


async def test_no_to_an_offer_requests_nothing(talk):
    assert isinstance((await converse(talk(), "18 to 22 January", "no, thanks")).outcome, Nothing)


async def test_further_dates_leave_the_first_card_standing(talk):
    conversation = talk()
    await converse(conversation, "1 to 3 March", "also 15 March")
    assert len(conversation.pending) == 2


async def test_book_it_takes_the_dates_just_checked(talk):
    conversation = talk()
    await conversation.say("would 1 to 3 March work?", "check_leave")
    await conversation.say("how many days do I have?", "leave_balance")
    assert dates(await conversation.say("Book it", REQUEST)) == "2027-03-01 2027-03-03"


async def test_a_model_cannot_supply_dates_or_a_note(talk):
    invented = {"when": "1 to 12 March", "note": "I am ill"}
    assert isinstance((await talk().say("I want leave", REQUEST, invented, profile="large")).outcome, Question)
    turn = await talk().say("off on 4 March", REQUEST, invented, profile="large")
    assert (dates(turn), turn.arguments["note"]) == ("2027-03-04 2027-03-04", "")


async def test_a_strong_model_points_at_the_dates_that_matter(talk):
    said = "I present on 2 March, so I'd like 4 to 5 March off. Say it's for a wedding"
    turn = await talk().say(said, REQUEST, {"when": "4 to 5 March", "note": "for a wedding"}, profile="large")
    assert (dates(turn), turn.arguments["note"]) == ("2027-03-04 2027-03-05", "for a wedding")


async def test_a_preference_picks_the_half_of_the_day(talk):
    turn = await talk(preferences=("Prefiero librar por las tardes",)).say("medio día el martes", REQUEST)
    assert turn.arguments["half"] == "afternoon"


async def test_high_autonomy_offers_other_dates_unasked(talk):
    for autonomy in ("medium", "high"):
        turn = await talk(autonomy=autonomy).say("14 to 16 December", "check_leave")
        assert ("would work too" in turn.text) == (autonomy == "high")


async def test_edited_dates_are_checked_and_the_card_drops_the_old_count(talk):
    conversation = talk()
    proposed = (await conversation.say("4 March", REQUEST)).prepared.arguments
    action, caller = conversation.tools[REQUEST], attempt().caller
    longer = proposed.model_copy(update={"last_day": proposed.last_day + timedelta(days=1)})
    assert await action.review(longer, caller, FRIDAY)
    assert "leaving 22" in str(action.preview(proposed, caller, "en"))
    assert "leaving" not in str(action.preview(longer, caller, "en"))
    with pytest.raises(InvalidInput, match="15"):
        await action.review(proposed.model_copy(update={"last_day": proposed.last_day + timedelta(40)}), caller, FRIDAY)


async def test_an_interrupted_request_is_settled_without_a_second_one(talk, pool):
    conversation = talk()
    turn = await conversation.say("4 March", REQUEST)
    first = await conversation.approve(turn, "key")
    assert await conversation.tools[REQUEST].reconcile(turn.prepared.arguments, attempt(key="key")) == first
    with pytest.raises(Refused, match="overlap"):
        await conversation.approve(turn, "another")


async def test_the_manager_is_told_and_decides_by_name_or_from_the_notice(talk):
    mine, theirs = talk(), talk(MANAGER)
    (notice,) = (await mine.approve(await mine.say("4 March", REQUEST))).notices
    assert notice.recipient == MANAGER
    assert isinstance((await theirs.say("Approve Elena's days", "decide_leave")).outcome, Briefing)
    assert isinstance((await theirs.say("approve", "decide_leave", {"decision": "approve"})).outcome, Question)
    by_name = await theirs.say("Approve Elena's days", "decide_leave", {"decision": "approve"})
    assert (await theirs.say("", *notice.choices[0])).arguments == by_name.arguments
    (told,) = (await theirs.approve(by_name)).notices
    assert (told.recipient, "approved by Marta" in told.text["en"]) == ("employee@example.com", True)


async def test_nobody_else_is_offered_a_decision(talk):
    mine = talk()
    number = (await mine.approve(await mine.say("4 March", REQUEST))).reference
    for user in ("employee@example.com", COLLEAGUE):
        turn = await talk(user).say(f"approve request {number}", "decide_leave", {"decision": "approve"})
        assert isinstance(turn.outcome, Nothing)


async def test_cancelling_asks_which_and_never_mistakes_a_card_for_a_request(talk):
    mine = talk()
    numbers = [(await mine.approve(await mine.say(day, REQUEST))).reference for day in ("4 March", "6 May")]
    assert "has not been sent" in (await mine.say("cancel it", "cancel_leave")).text
    later = talk()
    question = (await later.say("cancel my leave", "cancel_leave")).text
    assert all(number in question for number in numbers)
    turn = await later.say("the one in May", "cancel_leave", follows=True)
    assert str(turn.arguments["request"]) == numbers[1]
    assert "cancelled" in (await later.approve(turn)).summary


async def test_a_named_colleagues_balance_is_for_their_manager_and_hr(talk):
    question = "¿Cuántos días le quedan a Elena Navarro?"
    for user in (MANAGER, HR):
        assert (
            "Elena Navarro's leave balance for 2026 is 17 days"
            in (await talk(user).say(question, "leave_balance")).text
        )
    assert "do not have access" in (await talk(COLLEAGUE).say(question, "leave_balance")).text


async def test_other_dates_alone_continue_the_same_question(talk):
    conversation = talk()
    await conversation.say("who is out today?", "team_calendar")
    assert (await conversation.say("and next week?", "check_leave", follows=True)).calls == ["team_calendar"]


async def test_the_calendar_looks_back_for_a_past_tense_and_asks_about_a_season(talk):
    assert "1 December 2026" in (await talk().say("Who was out on 1 December?", "team_calendar")).text
    assert isinstance((await talk().say("Who is out at Easter?", "team_calendar")).outcome, Question)
    assert "17 days" in (await talk().say("¿Cuántos días me quedan para Navidad?", "leave_balance")).text


async def test_sick_leave_is_never_taken_from_the_holidays(talk):
    assert isinstance((await talk().say("I need a sick day on Tuesday", REQUEST)).outcome, Foreign)
    assert isinstance((await talk().say("¿cuántos días de paternidad me quedan?", "leave_balance")).outcome, Foreign)
    assert (await talk().say("my son is sick, so I want a vacation day on Tuesday", REQUEST)).prepared


async def test_only_hr_sees_the_whole_company(talk):
    assert "in the company" in (await talk(HR).say("who is away?", "team_calendar")).text
    assert "in your team" in (await talk(HR).say("who in my team is away?", "team_calendar")).text
    assert "in your team" in (await talk(MANAGER).say("who is away?", "team_calendar")).text


PIECES = (
    "del al 31 1 0 400 de febrero marzo 2099 medio día días semanas mañana tarde desde hasta y 03/04 unos la que viene"
)


@given(st.lists(st.sampled_from(PIECES.split()), max_size=8), st.lists(st.sampled_from(PIECES.split()), max_size=4))
def test_any_words_give_a_query_or_a_question(first, second):
    state = {}
    try:
        find_query(job(" ".join(first), now=FRIDAY), None, REQUEST)
    except Unclear as unclear:
        state = unclear.question.state or {}
    with suppress(Unclear):
        query = find_query(job(" ".join(second), now=FRIDAY, follows=True, state=state), None, REQUEST)
        assert query.first_day <= query.last_day
