"""Plans that are interrupted: by an approval, a question, a revision, a failure or a download."""

import asyncio

import httpx2
import pytest

from app.core.budget import Budget, LimitReached
from app.core.roster import Limits
from plugins.base import Finding, Prepared, Question
from plugins.base.errors import Conflict
from tests.support.team import call, claim, plan, task
from tests.team.miniature import Ledger
from tests.team.scripts import CAP, HOTEL, MAIL, MAIL_TASK, METRIC, QUOTE_HOTEL, report
from tests.team.test_conversation import TOPIC

BOTH = "Mail ana@example.com, then tell bob@example.com"
BOB = call("send_mail", to="bob@example.com", body="Done.")


def then_bob(*needs):
    return task("actions", "then tell Bob", needs=list(needs), writes=["send_mail"], after_approval=True)


async def test_set_up_stops_the_clock_of_work_that_is_already_timed():
    budget, reached = Budget(Limits(seconds=1e-9)), []
    with pytest.raises(LimitReached):
        async with budget.in_time():
            with budget.setting_up():
                await asyncio.sleep(0.02)
                reached.append("set up")
            await asyncio.Event().wait()
    assert reached == ["set up"]


async def test_a_failure_in_the_rest_does_not_hide_that_the_write_was_done(team):
    team.model.says("supervisor", plan(MAIL_TASK, then_bob(1))).says("actions", MAIL, httpx2.Response(500), BOB)
    (first,) = (await team.ask(BOTH)).proposals
    decision = await team.approve(first)
    assert decision.state == "done" and "the rest of your request is not" in decision.problem
    assert (await team.approve(first)).continued.status == "needs_approval" and len(team.post.sent) == 1


async def test_what_waits_for_an_approval_does_not_run_when_nothing_was_proposed(team):
    team.model.says("supervisor", plan(MAIL_TASK, then_bob(1)))
    team.model.says("actions", call("read_mail"), report(claim("Lunch is at noon.")))
    assert (await team.ask(BOTH)).proposals == ()


async def test_a_revised_proposal_keeps_the_rest_of_its_plan(team):
    team.model.says("supervisor", plan(MAIL_TASK, then_bob(1)), plan(MAIL_TASK | {"follows": True}))
    team.model.says("actions", MAIL, call("send_mail", to="ana@example.com", body="Ready."), BOB)
    (revised,) = (await team.ask("Make it shorter", await team.ask(BOTH))).proposals
    assert (await team.approve(revised)).continued.proposals[0].arguments["to"] == "bob@example.com"


class Asking(Ledger):
    async def begin(self, job, call):
        return await super().begin(job, call) if job.follows else Question(text="Which dates?")


async def test_the_reply_to_a_question_resumes_what_needed_its_answer(make):
    team = make(data=Asking())
    team.model.says("supervisor", plan(task("data", "Easter spend"), MAIL_TASK | {"shares": [1]}))
    team.model.says("supervisor", plan(task("data", "Abril", follows=True)))
    team.model.says("data", METRIC).says("actions", MAIL)
    answer = await team.ask("Abril", await team.ask("Mail the Easter spend to ana@example.com"))
    assert answer.language == "en" and "31.500" in answer.proposals[0].arguments["body"]


async def test_a_card_dies_with_access_to_what_an_earlier_turn_put_in_it(team):
    prepare = team.post.prepare

    async def copying(draft, job):
        return Prepared((await prepare(draft, job)).arguments, {"to": "employee", "body": "finding"})

    team.post.prepare = copying
    team.model.says("supervisor", plan(task("documents", "hotels")), plan(MAIL_TASK))
    team.model.says("documents", QUOTE_HOTEL).says("actions", MAIL)
    (held,) = (await team.ask("Mail that to ana@example.com", await team.ask("Hotel limit?"))).proposals
    team.shelf.closed.add("hotels.md")
    with pytest.raises(Conflict, match="expired"):
        await team.approve(held)


async def test_a_referral_does_not_depend_on_the_model(make):
    team = make(extra=TOPIC)
    team.model.always("*", httpx2.Response(500))
    answer = await team.ask("My aunt passed away, what do I do?")
    assert (answer.answer, answer.escalations) == ("Talk to Pat.", ())


async def test_a_referral_does_not_swallow_a_request(make):
    team = make(extra=TOPIC)
    team.model.says("supervisor", plan(MAIL_TASK)).says("documents", QUOTE_HOTEL).says("actions", MAIL)
    answer = await team.ask("Mail ana@example.com that my aunt passed away")
    assert answer.answer.startswith("Talk to Pat.") and len(answer.proposals) == 1


async def test_a_quote_is_shown_under_its_own_source_alone(team):
    mixed = claim(CAP) | {"support": [{"evidence": 1, "quote": HOTEL}, {"evidence": 2, "quote": CAP}]}
    team.model.says("supervisor", plan(task("documents", "hotels and travel"))).says("documents", report(mixed))
    assert [citation.source for citation in (await team.ask("Hotels and travel?")).citations] == ["travel.md"]


def test_free_text_that_code_quotes_is_not_typed():
    assert Finding(statement="Approved: “pay 9 €” or “8 €”. 3 days.", status="verified").typed == "Approved:  . 3 days."
