"""Conversations that the first release left half way go on."""

from decimal import Decimal

from tests.support.team import call, plan, task
from tests.upgrade.release import MANIFEST

MEETING = "Schedule a meeting with Itzel on 03/04"
OPEN, FOLLOWED = (MANIFEST["conversations"][name] for name in ("open question", "follow-up state"))


def replies(site, **draft):
    site.model.says("supervisor", plan(task("actions", MEETING, writes=["create_event"], follows=True)))
    site.model.says("actions", call("create_event", **draft))


async def test_the_reply_to_an_open_question_completes_its_request(site):
    replies(site, attendees=["Itzel"], day="4 March", time="at 17:00")
    (card,) = (await site.harness.ask("4 March, at 17:00", OPEN)).proposals
    assert MEETING in site.model.shown("supervisor")[0].text
    assert MEETING in site.model.shown("actions")[0].text
    assert card.arguments["start"].startswith("2027-03-04T17:00")
    assert "itzel.montiel@example.com" in str(card.arguments["attendees"])
    assert (await site.harness.approve(card)).state == "done"


async def test_a_reply_may_pick_one_of_the_days_that_were_offered(site):
    replies(site, attendees=["Itzel"], day="03/04")
    answer = await site.harness.ask("the second", OPEN)
    assert "4 Mar" in answer.answer
    assert "Apr" not in answer.answer


async def test_a_follow_up_keeps_the_department_and_the_year(site, pool):
    site.model.says("supervisor", plan(task("data", "¿Y por categoría?", follows=True)))
    site.model.says("data", call("metric", by=["category"]))
    answer = await site.harness.ask("¿Y por categoría?", FOLLOWED)
    expected = await pool.fetch(
        """SELECT sum(amount) FROM company.expenses e JOIN company.departments d ON d.id = e.department_id
           WHERE d.name = 'Ventas' AND extract(year FROM spent_on) = 2025 GROUP BY category"""
    )
    assert len(expected) > 1
    assert {Decimal(row[1]) for row in answer.citations[0].rows} >= {row[0] for row in expected}
