"""What the supervisor of the `large` profile is shown, and what becomes of its plan."""

import pytest

from app.team.planning.choices import picked
from plugins.base.errors import Unavailable
from tests.support.team import Harness, call, plan, task
from tests.team.miniature import TEAM
from tests.team.scripts import MAIL, MAIL_TASK, METRIC, QUOTE_HOTEL
from tests.team.test_patterns import WORKFLOW

ANAS = ["Ana Ruiz (Ventas, Madrid)", "Ana Soto (Legal, Madrid)"]


@pytest.mark.parametrize(
    ("reply", "index"),
    [("2", 1), ("la segunda", 1), ("the first one please", 0), ("soto", 1), ("la de ventas", 0), ("ok, 1", 0)]
    + [(reply, None) for reply in ("Ana", "not Soto", "3", "yes", "Madrid", "the one", "1 and 2", "Soto, at 11")],
)
def test_only_a_reply_that_wholly_names_one_option_picks_it(reply, index):
    assert picked(reply, ANAS) == index


def test_an_hour_is_not_an_options_number():
    assert [picked(reply, ["10:00", "11:00", "14:00"]) for reply in ("a las 2", "2", "at 11")] == [None, 1, 1]


async def test_a_new_question_does_not_resume_the_open_one(team):
    team.model.says("supervisor", plan(MAIL_TASK), plan(task("actions", "My inbox", follows=True, replies=False)))
    team.model.says("actions", call("send_mail", to="?", body="Hi."), call("decline")).always(
        "documents", call("decline")
    )
    await team.ask("and what is in my inbox?", await team.ask("Send a mail"))
    assert "send_mail" not in team.model.shown("actions")[1].tools


async def test_a_refusal_is_not_forgotten_while_an_approval_waits(team):
    waits = task("data", "spend", needs=[1], after_approval=True)
    last = task("actions", "Tell Bob", needs=[2, 3], writes=["send_mail"])
    team.model.says("supervisor", plan(MAIL_TASK, task("documents", "zebras"), waits, last))
    team.model.says("actions", MAIL).says("data", METRIC)
    (card,) = (await team.ask("Mail ana@example.com, and so on")).proposals
    assert (await team.approve(card)).continued.proposals == ()


async def test_it_sees_the_profile_and_so_does_the_specialist(resources):
    team = Harness(resources)
    team.model.says("supervisor", plan(task("leave", "My balance"))).says("leave", call("leave_balance"))
    await team.ask("How many days do I have left?")
    for request in team.model.requests:
        assert all(fact in request.text for fact in ("Ventas", "office Madrid", "Marta Ibáñez", "Europe/Madrid"))


async def test_one_miss_does_not_lose_the_subject(team):
    team.model.says("supervisor", plan(task("documents", "hotels limit")), plan(task("documents", "zebras")))
    team.model.says("documents", QUOTE_HOTEL).says("supervisor", plan(reply="thanks"))
    await team.ask("Thanks", await team.ask("And zebras?", await team.ask("The hotel limit?")))
    assert "documents: hotels limit [search: done]" in team.model.requests[-1].text


async def test_it_plans_while_the_embedder_is_down(team, resources):
    async def down(texts):
        raise Unavailable("The embedder is down.")

    resources.embedder.embed = down
    team.model.says("supervisor", plan(task("data", "spend"))).says("data", METRIC)
    assert (await team.ask("The spend?")).status == "answered"


async def test_a_saved_workflow_can_feed_a_mail(make):
    team = make(extra=WORKFLOW)
    team.model.says("supervisor", plan(task("/weekly", "The weekly figures"), MAIL_TASK | {"shares": [1]}))
    team.model.always("data", METRIC).says("actions", MAIL)
    (card,) = (await team.ask("Run the weekly figures routine and mail it to ana@example.com")).proposals
    assert "31.500" in card.arguments["body"] and [job.goal for job in team.ledger.jobs] == ["first", "second"]


async def test_a_correction_replaces_the_card_that_it_names(team):
    team.model.says("supervisor", plan(MAIL_TASK), plan(MAIL_TASK | {"revises": 1}))
    team.model.says("actions", MAIL, call("send_mail", to="bob@example.com", body="The report is ready."))
    await team.ask("no, to bob@example.com", await team.ask("Mail ana@example.com that the report is ready"))
    assert [card.arguments["to"] for card in await team.pending()] == ["bob@example.com"]
    assert "ana@example.com" in team.model.shown("actions")[1].text


async def test_an_option_resumes_a_task_with_no_model_and_never_mind_closes_it(resources):
    team = Harness(resources)
    booking = plan(task("actions", "Meet Itzel on 03/04 at 17:00", writes=["create_event"]))
    team.model.always("actions", call("create_event", attendees=["Itzel"], day="03/04", time="17:00"))
    team.model.says("supervisor", booking, booking, plan(reply="dropped"), plan(question="Which?"))
    answer = await team.ask("4 Mar", await team.ask("Meet Itzel on 03/04 at 17:00"))
    assert answer.usage.model_calls == 0 and "03-04T17:00" in answer.proposals[0].arguments["start"]
    dropped = await team.ask("never mind", await team.ask("Meet Itzel on 03/04 at 17:00"))
    assert (await team.ask("4 Mar", dropped)).proposals == ()


async def test_a_name_that_nobody_said_is_corrected_once_and_then_asked_for(resources):
    team = Harness(resources)
    team.model.says("supervisor", plan(task("actions", "Email Rosa", writes=["send_mail"])))
    team.model.always("actions", call("send_mail", to=["Itzel"], body="Hello."))
    answer = await team.ask("Email Rosa hello")
    assert (answer.status, len(team.model.shown("actions"))) == ("needs_input", 2)


async def test_what_no_field_can_hold_is_on_the_card(resources):
    team = Harness(resources)
    team.model.says("supervisor", plan(task("actions", "Email Rosa", writes=["send_mail"])))
    team.model.says("actions", call("send_mail", to=["Rosa Quintana"], body="Hello.", unsupported=["read receipt"]))
    (card,) = (await team.ask("Email Rosa Quintana hello, with a read receipt")).proposals
    assert "read receipt" in card.preview.warnings[0]


async def test_preferences_are_kept_refused_and_forgotten_in_chat(team):
    caller, memories = await team.caller(), team.assistant.memories
    team.model.says("supervisor", plan(reply="remember", say="I prefer 45-minute meetings"))
    team.model.says("supervisor", plan(reply="cannot_remember"), plan(forget=[1]))
    await team.ask("By the way, I prefer 45-minute meetings")
    await team.ask("Always order me a coffee")
    assert [memory.text for memory in await memories.of(caller.id)] == ["I prefer 45-minute meetings"]
    await team.ask("Forget that about meetings")
    assert await memories.of(caller.id) == ()


async def test_the_team_file_can_turn_general_help_off(make):
    team = make(team="general_help = false\n" + TEAM)
    team.model.says("supervisor", plan(reply="general"))
    answer = await team.ask("How do I do a VLOOKUP?")
    assert (answer.status, answer.usage.model_calls) == ("not_found", 1) and "HR" not in answer.answer


async def test_a_date_that_only_the_planner_put_into_words_is_confirmed_before_a_card(resources):
    team = Harness(resources)
    team.model.says("supervisor", plan(task("actions", "Block 5 May 2031 at 10", writes=["create_event"])))
    team.model.always("actions", call("create_event", subject="Focus", day="5 May 2031", time="at 10"))
    asked = await team.ask("Block the Monday after the fair at 10")
    assert not asked.proposals and "Do you mean “5 May 2031, at 10”?" in asked.answer
    [card] = (await team.ask("Yes", asked)).proposals
    assert card.arguments["start"].startswith("2031-05-05T10:00")
