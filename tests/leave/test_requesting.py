"""From drafts to dates. Today is Friday 11 December 2026, and the team is full from 18 to 22 January."""

from contextlib import suppress
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.base import Asked, Denied, Foreign, Question, Retry
from plugins.base.errors import InvalidInput, Refused
from plugins.leave.contract import CheckQuery, Span
from plugins.leave.drafts import RequestDraft
from plugins.leave.hr.server import OPERATIONS, Operation
from plugins.leave.wishes import Wish, revise
from tests.leave.conftest import FRIDAY
from tests.support.jobs import job

REQUEST, CHECK = "request_leave", "check_leave"
MARCH = {"when": "del 8 al 10 de marzo"}

# A draft, and then each reply to a question (a number picks an option) or correction of the card.
WISHES = [
    ([{"when": "la semana que viene", "length": "tres días libres"}], "2026-12-14 2026-12-16"),
    ([{"when": "la semana que viene", "length": "unos días"}], "2026-12-14 2026-12-16"),
    ([{"when": "next week"}], "2026-12-14 2026-12-18"),
    ([{"when": "del 28 de diciembre al 5 de enero"}], "2026-12-28 2027-01-05"),
    ([{"first": "el 8", "last": "el 10 de marzo"}], "2027-03-08 2027-03-10"),
    ([{"first": "desde el 8", "last": "hasta el 10 de marzo"}], "2027-03-08 2027-03-10"),
    ([{"first": "8 March", "back": "the 15th"}], "2027-03-08 2027-03-12"),
    ([{"first": "el 30 de diciembre", "length": "cuatro días"}], "2026-12-30 2027-01-05"),
    ([{"when": "8 to 12 March", "length": "five days"}], "2027-03-08 2027-03-12"),
    ([{"when": "el 17 y 18 de junio"}], "2027-06-17 2027-06-18"),
    ([{"when": "Friday 5 March and Monday 8 March"}], "2027-03-05 2027-03-08"),
    ([{"when": "el martes por la tarde"}], "2026-12-15 2026-12-15 afternoon"),
    ([{"when": "April 30", "length": "a half day", "half": "afternoon"}], "2027-04-30 2027-04-30 afternoon"),
    ([{"when": "el martes", "length": "medio día"}, 1], "2026-12-15 2026-12-15 morning"),
    ([{"length": "half a day"}, {"when": "Tuesday"}, {"half": "afternoon"}], "2026-12-15 2026-12-15 afternoon"),
    ([{"when": "Tuesday", "length": "two hours"}, 2], "2026-12-15 2026-12-15 afternoon"),
    ([{}, {"when": "el jueves y el viernes"}], "2026-12-17 2026-12-18"),
    ([{"length": "dos días"}, {"when": "el jueves"}], "2026-12-17 2026-12-18"),
    ([{"when": "en marzo"}, {"length": "3"}, 1], "2027-03-01 2027-03-03"),
    ([{"first": "el 8 de marzo"}, {"last": "hasta el 10"}], "2027-03-08 2027-03-10"),
    ([{"when": "en abril", "length": "una semana"}, 1], "2027-04-05 2027-04-09"),
    ([{"length": "two weeks"}, {"first": "22 March"}], "2027-03-22 2027-04-02"),
    ([{"when": "el 30 de febrero"}, {"when": "el 26 de febrero"}], "2027-02-26 2027-02-26"),
    ([{"when": "del 18 al 22 de enero"}, 2], "2027-01-11 2027-01-15"),
    ([{"when": "del 18 al 22 de enero"}, {"when": "del 25 al 27"}], "2027-01-25 2027-01-27"),
    ([{"when": "en Navidad", "length": "tres días"}, {"when": "el 21"}], "2026-12-21 2026-12-23"),
    ([{"when": "entre el 1 y el 12 de marzo", "length": "tres días"}, 2], "2027-03-08 2027-03-10"),
    ([{"when": "el 2 y el 9 de marzo"}, 2], "2027-03-09 2027-03-09"),
    ([{"when": "next week", "without": "Friday"}], "2026-12-14 2026-12-17"),
    ([MARCH, {"last": "el 12"}], "2027-03-08 2027-03-12"),
    ([MARCH, {"when": "hasta el 12"}], "2027-03-08 2027-03-12"),
    ([MARCH, MARCH | {"last": "el viernes"}], "2027-03-08 2027-03-12"),
    ([MARCH, {"first": "el 9"}], "2027-03-09 2027-03-10"),
    ([MARCH, {"when": "el jueves"}], "2027-03-11 2027-03-11"),
    ([MARCH, {"length": "dos semanas"}], "2027-03-08 2027-03-19"),
    ([MARCH, {"length": "los dos últimos días"}], "2027-03-09 2027-03-10"),
    ([MARCH, {"without": "el lunes"}], "2027-03-09 2027-03-10"),
    ([MARCH, {"when": "la semana siguiente"}, 1], "2027-03-15 2027-03-17"),
    ([{"when": "next week", "length": "three days"}, {"first": "Wednesday"}], "2026-12-16 2026-12-18"),
    ([{"when": "4 March", "half": "morning"}, {"when": "the 5th"}], "2027-03-05 2027-03-05 morning"),
    ([{"when": "4 March", "half": "morning"}, {"half": "whole"}], "2027-03-04 2027-03-04"),
]


async def test_drafts_replies_and_corrections_give_one_card(talk):
    for (draft, *later), expected in WISHES:
        conversation = talk(language="es")
        turn = await conversation.call(REQUEST, **draft)
        for step in later:
            if isinstance(step, int):
                turn = await conversation.pick(step)
            else:
                turn = await (conversation.reply if isinstance(turn.outcome, Question) else conversation.correct)(
                    **step
                )
        assert conversation.pending, (draft, later, turn.text)
        assert (turn.dates, len(conversation.pending)) == (expected, 1), (draft, later)


async def test_what_is_unclear_or_impossible_is_asked(talk):
    for draft, expected in [
        ({}, "Which days"),
        ({"length": "three days"}, "Which days"),
        ({"when": "03/04"}, "Which do you mean"),
        ({"when": "next week", "length": "0 days"}, "no days"),
        ({"when": "4 March", "without": "4 March"}, "no days"),
        ({"when": "next week", "length": "three or four days"}, "How many days is"),
        ({"first": "Monday", "length": "2.5 days"}, "half day"),
        ({"first": "Monday", "length": "five days", "half": "ends_midday"}, "half day"),
        ({"when": "next week except Wednesday"}, "What are the dates"),
        ({"when": "next week", "without": "5 May"}, "What are the dates"),
        ({"first": "15 March", "last": "Easter"}, "What are the dates"),
        ({"when": "today"}, "2 days of notice"),
        ({"when": "12 to 13 December"}, "working day"),
        ({"when": "from 1 March to 2 April"}, "At most 15"),
        ({"when": "18 to 22 January"}, "as many people away"),
        ({"when": "5 May 2028"}, "not loaded your balance for 2028"),
        ({"when": "2150-05-05"}, "in this century"),
        ({"first": "Monday", "length": "9999 days"}, "up to a year"),
        ({"when": "March 1 to March 31", "half": "afternoon"}, "separate requests"),
    ]:
        turn = await talk().call(REQUEST, **draft)
        assert isinstance(turn.outcome, Question), draft
        assert expected in turn.outcome.text, draft


async def test_an_unread_field_goes_back_to_the_model_first(talk):
    action = {tool.name: tool for tool in await talk().plugin.tools()}[REQUEST]
    outcome = await action.prepare(RequestDraft(when="4 March for a wedding"), job("", now=FRIDAY))
    assert isinstance(outcome, Retry) and "`when`" in outcome.reason


@pytest.mark.parametrize(
    ("language", "draft"),
    [
        ("en", {"when": "from the afternoon of 8 February to 10 February"}),
        ("en", {"first": "the afternoon of 8 February", "last": "10 February"}),
        ("en", {"when": "8 February to the morning of 10 February"}),
        ("en", {"when": "8 February to 10 February", "half": "starts_midday"}),
        ("es", {"when": "del 8 al 10 de febrero", "half": "ends_midday"}),
    ],
)
async def test_a_half_day_at_the_end_of_a_stretch_is_one_request_and_never_charged_whole(talk, language, draft):
    conversation = talk(language=language)
    turn = await conversation.call(REQUEST, **draft)
    assert turn.arguments["starts_midday"] != turn.arguments["ends_midday"]
    assert "2.5 days" in (await conversation.approve()).summary


async def test_the_other_half_of_such_a_day_is_still_free(talk):
    conversation = talk()
    await conversation.call(REQUEST, when="8 to 10 February", half="starts_and_ends_midday")
    assert (await conversation.correct(last="11 February", half="ends_midday")).arguments["starts_midday"]
    assert (
        "the first day, only the afternoon; the last day, only the morning) (3 days)"
        in (await conversation.approve()).summary
    )
    assert (await talk().call(REQUEST, when="8 February", half="morning")).dates == "2027-02-08 2027-02-08 morning"
    assert "overlap" in (await talk().call(REQUEST, when="11 February", half="morning")).text


async def test_a_server_that_knows_no_midday_gets_a_request_for_each_part(talk, monkeypatch):
    before = talk()
    await before.call(REQUEST, when="1 to 3 March", half="ends_midday")
    # Such a server lists, and reads, only the dates and `half`.
    monkeypatch.setitem(OPERATIONS, "check_leave", Operation(_released_check))
    await before.plugin.system.client._discover()
    with pytest.raises(Refused, match="request of its own"):
        await before.approve()

    conversation = talk()
    turn = await conversation.call(REQUEST, when="8 to 10 February", half="ends_midday")
    assert "2 requests (2.5 days in all)" in turn.text
    _, second = turn.options
    assert second in (await conversation.pick(1)).outcome.omitted[0]
    await conversation.follow(REQUEST)
    assert conversation.turn.options == [second]
    await conversation.pick(1)
    assert sum(float(card.arguments["estimate"]["charges"][0]["days"]) for card in conversation.pending) == 2.5


async def _released_check(desk, query: Span):
    return await desk.check_leave(CheckQuery(first_day=query.first_day, last_day=query.last_day, half=query.half))


_released_check.__name__ = "check_leave"


async def test_an_exclusion_or_several_half_days_are_separate_requests(talk):
    assert len((await talk().call(REQUEST, when="next week", without="Wednesday")).options) == 2
    turn = await talk().call(REQUEST, when="2, 9 and 16 March", half="afternoon")
    assert "3 requests (1.5 days in all)" in turn.text
    assert "Together they take 4 days" in (await talk().call(CHECK, when="1-5 March", without="Wednesday")).text


async def test_a_vague_wish_gets_dates_that_work_and_no_card(talk):
    conversation = talk()
    turn = await conversation.call(REQUEST, when="en enero", length="unos días")
    assert len(turn.options) == 3 and not any("18 January" in label for label in turn.options)
    assert "balance for 2027" in turn.text and not conversation.pending


async def test_a_card_follows_the_balance_and_the_cost(talk):
    turn = await talk().call(REQUEST, when="4 to 5 March", note="for a wedding")
    balance, cost, _ = turn.findings
    assert (balance.figures[0].value, [figure.value for figure in cost.figures]) == (23, [2, 21])
    assert cost.for_others == "I plan to be on leave from Thursday 4 March to Friday 5 March 2027 (2 days)."
    assert turn.arguments["note"] == "for a wedding"


async def test_a_correction_keeps_the_note_and_further_dates_keep_the_card(talk):
    conversation = talk()
    await conversation.call(REQUEST, when="1 to 3 March", note="exams")
    assert (await conversation.correct(last="the 4th")).arguments["note"] == "exams"
    assert (await conversation.follow(REQUEST, when="the 15th")).dates == "2027-03-15 2027-03-15"
    assert len(conversation.pending) == 2


async def test_a_check_is_booked_whole_in_part_or_by_its_alternative(talk):
    for when, draft, expected in [
        ("May 10 to May 14", {}, "2027-05-10 2027-05-14"),
        ("April 5 to April 16", {"length": "just the first three days"}, "2027-04-05 2027-04-07"),
        ("April 5 to April 16", {"length": "the last week"}, "2027-04-12 2027-04-16"),
        ("18 to 22 January", {"position": 2}, "2027-01-11 2027-01-15"),
    ]:
        conversation = talk()
        await conversation.call(CHECK, when=when)
        await conversation.call("leave_balance")
        assert (await conversation.follow(REQUEST, **draft)).dates == expected


async def test_dates_from_before_are_only_offered_to_a_request_that_names_none(talk):
    conversation = talk()
    await conversation.call(CHECK, when="1 to 3 March")
    assert (await conversation.call(REQUEST)).options == ["from Monday 1 March to Wednesday 3 March 2027"]
    await conversation.call(CHECK, when="18 to 22 January")
    assert len((await conversation.follow(REQUEST)).options) == 3


async def test_an_option_that_was_never_offered_supplies_no_dates(talk):
    assert isinstance((await talk().call(REQUEST, chosen="on Thursday 4 March 2027")).outcome, Question)


async def test_a_draft_in_doubt_is_put_as_a_question_first(talk):
    conversation = talk()
    assert (await conversation.call(REQUEST, when="4 March", unsure=True)).options == ["on Thursday 4 March 2027"]
    assert (await conversation.pick(1)).dates == "2027-03-04 2027-03-04"


async def test_a_question_of_the_first_release_can_still_be_answered(talk):
    options = [{"first_day": "2027-01-25", "last_day": "2027-01-29", "half": None}]
    wish = dict.fromkeys(("first", "last", "half")) | {"window": False, "weeks": False, "length": "5"}
    state = {"tool": REQUEST, "asked": True, "wish": wish | {"options": options}}
    context = {"follows": True, "state": state, "asked": Asked(request="18 to 22 January", question="Which?")}
    assert (await talk().call(REQUEST, context, position=1)).dates == "2027-01-25 2027-01-29"
    assert (await talk().call(REQUEST, context, when="1 March")).dates == "2027-03-01 2027-03-05"


async def test_other_leave_and_other_peoples_are_never_requested(talk):
    for tool in (REQUEST, CHECK, "leave_balance"):
        assert isinstance((await talk().call(tool, kind="other", when="Tuesday")).outcome, Foreign)
    assert isinstance((await talk().call(REQUEST, when="Tuesday", person="Itzel")).outcome, Denied)


async def test_high_autonomy_offers_other_dates_unasked(talk):
    for autonomy in ("medium", "high"):
        turn = await talk(autonomy=autonomy).call(CHECK, when="14 to 16 December")
        assert ("would work too" in turn.text) == (autonomy == "high")


async def test_edited_dates_are_checked_and_counted_again(talk):
    conversation = talk()
    proposed = (await conversation.call(REQUEST, when="4 March")).outcome.arguments
    action, editing = conversation.tools[REQUEST], job("", now=FRIDAY)
    longer = await action.review(proposed.model_copy(update={"last_day": proposed.last_day + timedelta(1)}), editing)
    assert "leaving 22" in str(action.preview(proposed, editing.caller, "en"))
    assert "leaving 21" in str(action.preview(longer.arguments, editing.caller, "en"))
    with pytest.raises(InvalidInput, match="15"):
        await action.review(proposed.model_copy(update={"last_day": proposed.last_day + timedelta(40)}), editing)


async def test_an_interrupted_request_is_settled_without_a_second_one(talk):
    conversation = talk()
    turn = await conversation.call(REQUEST, when="4 March")
    first = await conversation.approve("key")
    assert await conversation.tools[REQUEST].reconcile(turn.outcome.arguments, conversation.attempt("key")) == first
    with pytest.raises(Refused, match="overlap"):
        await conversation.approve("another")


PHRASES = st.sampled_from(
    "el 31|marzo|next week|03/04|el martes por la tarde|2099|0|400 días|dos semanas|medio día|the last week|hasta el 2"
    "|el 3 y el 10|unos días|Saturday|this weekend|9999 weeks".split("|")
)
DRAFTS = st.fixed_dictionaries(
    {},
    optional=dict.fromkeys(("when", "first", "last", "back", "length", "without"), PHRASES)
    | {"half": st.sampled_from(["whole", "morning", "ends_midday"])},
)


@given(DRAFTS, DRAFTS)
def test_any_two_drafts_give_a_wish_that_can_be_stored(first, second):
    wish = Wish()
    for draft in (first, second):
        with suppress(OverflowError):
            wish = revise(wish, RequestDraft(**draft), job("", now=FRIDAY)).readings[0]
        assert Wish.model_validate(wish.model_dump(mode="json")) == wish
