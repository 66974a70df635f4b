"""The mechanics of a weak model's plan, on the shipped examples. The word embedder proves nothing about quality."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.small.planning.parts import MAX_PIECES, _pieces
from tests.support.team import Harness, restated

SPEND = "How much did Sales spend last quarter?"


@pytest.fixture
def team(resources):
    return Harness(resources, "small")


async def planned(team, text, conversation=None):
    plan = await team.assistant.plan(await team.caller(), text, conversation and conversation.conversation_id)
    return [task for task in plan.tasks if not task.optional]


@given(st.text(' ,.?¿\n"«»ayefisnd', max_size=200))
def test_cutting_loses_nothing(text):
    pieces = _pieces(text)
    assert "".join(pieces) == text and len(pieces) <= MAX_PIECES


async def test_plain_questions_need_no_model(team):
    tasks = await planned(
        team, "Hazme un resumen de la política de gastos. ¿Y cuánto gastó Ventas el trimestre pasado?"
    )
    assert [task.specialist for task in tasks] == ["documents", "data"] and team.model.requests == []


async def test_a_comma_does_not_make_two_requests(team):
    text = "When I travel by train, can I go first class?"
    team.model.always("supervisor", restated(("Can I go first class by train?", "documents")))
    assert [(task.specialist, task.said) for task in await planned(team, text)] == [("documents", text)]


async def test_the_model_cannot_add_a_task_that_nothing_in_the_message_resembles(team):
    extra = restated(("What is the rule?", "documents"), ("Cancel my meeting", "documents"))
    team.model.always("supervisor", extra)
    assert [task.writes for task in await planned(team, "zebra crossing rule")] == [()]


async def test_a_condition_and_a_result_are_tied_to_the_write(team):
    team.model.always("supervisor", restated((SPEND, "data"), ("Send that to Hugo", "send_mail")))
    _, mail = await planned(team, f"{SPEND} If it is above 5k, send that to Hugo")
    assert (mail.writes, mail.needs, mail.shares, mail.condition) == (
        ("send_mail",),
        ("t1",),
        ("t1",),
        "If it is above 5k",
    )


async def test_a_condition_that_nothing_can_settle_makes_no_card(team):
    team.model.always("supervisor", restated(("Send that to Hugo", "send_mail")))
    plan = await team.assistant.plan(await team.caller(), "If so, send an email to Hugo saying hello")
    assert all(task.condition for task in plan.tasks if task.writes) and (plan.tasks or plan.question)


async def test_a_follow_up_stays_with_its_specialist_and_why_recalls_the_answer(team):
    first = await team.ask(SPEND)
    (task,) = await planned(team, "And the one before?", first)
    assert (task.specialist, task.follows) == ("data", True)
    again = await team.ask("why?", first)
    assert again.usage.model_calls == 0 and again.citations[0].rows == first.citations[0].rows


async def test_a_preference_that_code_cannot_honour_is_refused_at_once(team):
    caller, memories = await team.caller(), team.assistant.memories
    await team.ask("I prefer 50-minute meetings")
    await team.ask("Keep in mind that I like a formal tone")
    assert [memory.text for memory in await memories.of(caller.id)] == ["I prefer 50-minute meetings"]
    await team.ask("Forget my preference about meetings")
    assert await memories.of(caller.id) == ()


def test_wiring_the_large_profile_imports_none_of_it():
    code = "import sys, app.wiring.team, app.team.running.runner\n"
    code += "print([m for m in sys.modules if m.startswith('app.small')])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "[]"


async def test_a_look_up_does_not_take_in_the_reader_of_the_mail(team):
    whole = ("How much did Sales spend last quarter for Rosa Quintana", "data")
    team.model.always("supervisor", restated(whole, ("Email that to Rosa Quintana", "send_mail")))
    read, write = await planned(team, "How much did Sales spend last quarter and email that to Rosa Quintana")
    assert "Rosa" not in read.goal + read.said and write.shares == (read.id,)


async def test_the_first_of_two_orders_is_kept_when_the_model_folds_them_into_one(team):
    first, second = (
        "Email Hugo that the contract is signed, bcc Paula",
        "set up a weekly catch-up with hugo every tuesday at 10",
    )
    team.model.always("supervisor", restated((second, "create_event")))
    tasks = await planned(team, f"{first} and {second}")
    assert [task.writes for task in tasks] == [("send_mail",), ("create_event",)]
