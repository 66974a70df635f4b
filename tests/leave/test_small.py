"""The help for a weak model, with its replies scripted."""

import re

import pytest

from app.local.sample.staff import DEFAULT_USER
from app.small import leave
from app.small.lessons import lessons
from app.small.work import Work
from plugins.base import Action, Question
from tests.leave.conftest import FRIDAY, MANAGER
from tests.support.jobs import job


@pytest.fixture
def begin(talk):
    """Gives the draft that was called, the outcome, and the schemas that the model was asked to fill."""

    async def run(tool, text, reply=None, user=DEFAULT_USER, earlier=""):
        plugin, task, drafts, schemas = talk().plugin, job(text, user, now=FRIDAY), [], []
        tools = {one.name: one for one in await plugin.tools()}

        async def call(name, draft):
            drafts.append(draft.model_dump(exclude_defaults=True))
            return await (tools[name].prepare if isinstance(tools[name], Action) else tools[name].run)(draft, task)

        async def ask(instructions, examples, request, schema, max_tokens):
            schemas.append(schema)
            return reply

        fields = {"likely": (tool,), "text": text, "earlier": earlier, "optional": False, "call": call, "ask": ask}
        outcome = await leave.begin(Work(job=task, plugin=plugin, tools=tools, odds=None, **fields))
        return drafts[0], outcome, schemas

    return run


async def test_a_plain_read_needs_no_model(begin):
    for tool, text, expected in [
        ("leave_balance", "¿Cuántas vacaciones me quedan por gastar?", {}),
        ("leave_balance", "How many days does Elena Navarro have left?", {"person": "elena navarro"}),
        ("leave_balance", "my balance for 2027", {"year": "2027"}),
        ("leave_balance", "¿Quién de mi equipo tiene más días de vacaciones sin gastar?", {"team": True}),
        ("leave_status", "Is request 5120 still pending?", {"request": "5120"}),
        ("leave_status", "anything for me to approve?", {"to_decide": True}),
        ("team_calendar", "Who in my team is away this week?", {"team": True, "when": "this week"}),
        ("team_calendar", "Who was out on 1 December?", {"past": True, "when": "1 december"}),
        ("check_leave", "would May 10 to May 14 work?", {"when": "may 10 to may 14"}),
    ]:
        draft, _, schemas = await begin(tool, text, {}, MANAGER)
        assert (draft, schemas) == (expected, []), text


async def test_other_dates_alone_continue_the_same_question(begin):
    draft, _, schemas = await begin("team_calendar", "and next week?", earlier="Is Itzel out today?")
    assert (draft, schemas) == ({"person": "itzel", "when": "next week"}, [])


async def test_a_word_that_is_not_plain_goes_to_the_model(begin):
    for tool, text in [
        ("leave_balance", "¿cuántos días de paternidad me quedan?"),
        ("leave_balance", "Me caso en junio, ¿cuántos días me corresponden?"),
        ("check_leave", "would next week except Wednesday work?"),
    ]:
        assert len((await begin(tool, text, {"kind": "other"}))[2]) == 1


async def test_the_model_can_only_quote_what_can_be_read(begin):
    async def form(text):
        return (await begin("request_leave", text, {"kind": "holiday"}))[2][0]["properties"]

    fields = await form("libro el 3, 4 y 5 de marzo (porfa)")
    assert "el 3, 4 y 5 de marzo" in fields["when"]["enum"] and "length" not in fields
    assert re.search(fields["note"]["pattern"], "5 de marzo") and not re.search(fields["note"]["pattern"], "marzo 5")
    assert "half" not in await form("just the first three days")
    assert not {"when", "last", "length"} & (await form("great, book it")).keys()
    assert (await form("make it the last two days"))["length"]["enum"] == ["the last two days"]


async def test_what_the_model_left_out_makes_a_question_of_the_card(begin):
    for text, when in [
        ("I want next week off except Wednesday", "next week"),
        ("book 4 March and 9 March", "4 March"),
        ("half a day on 4 March", "4 March"),
    ]:
        assert isinstance((await begin("request_leave", text, {"when": when}))[1], Question), text


async def test_a_month_or_a_name_that_the_model_left_out_still_narrows_the_choice(begin):
    assert (await begin("cancel_leave", "Cancel my March leave", {}))[0] == {"when": "march"}
    draft, _, _ = await begin("decide_leave", "aprueba lo de itzel", {"decision": "approve"}, MANAGER)
    assert draft == {"decision": "approve", "person": "itzel"}


async def test_a_half_beside_a_repeated_last_day_is_of_that_day(begin):
    reply = {"when": "del 8 al 10 de febrero", "last": "10 de febrero", "half": "morning"}
    _, outcome, _ = await begin("request_leave", "del 8 al 10 de febrero, el último solo por la mañana", reply)
    assert outcome.arguments.ends_midday


def test_every_worked_example_fits_its_form():
    forms = {}
    for lesson, fields in leave.FORMS.values():
        forms.setdefault(lesson, set()).update(fields.split())
    for lesson, fields in forms.items():
        assert all(example.arguments.keys() <= fields for example in lessons("leave")[lesson].examples)


async def test_a_weekday_of_a_week_is_not_left_out_of_it(begin):
    text = "take Wednesday of next week off"
    draft, outcome, _ = await begin("request_leave", text, {"when": "next week", "without": "Wednesday"})
    assert "without" not in draft and outcome.arguments.first_day == outcome.arguments.last_day
    assert outcome.arguments.first_day.weekday() == 2
