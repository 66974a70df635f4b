"""A model or a database that fails in the middle of a request."""

import asyncio
import logging

import asyncpg
import httpx2
import pytest

from app.core.failures import explain
from app.kernel import outages
from plugins.base import Receipt
from plugins.base.errors import Unavailable
from tests.support.team import plan, task
from tests.team.miniature import TEAM
from tests.team.scripts import METRIC, proposal

TOPICS = """
sensitive.self_harm.referral = { en = "Call 024.", es = "Llama al 024." }
sensitive.harassment = { referral = { en = "Talk to HR.", es = "Habla con RR. HH." }, filtered = ["hate"] }
referral = { en = "Ask someone.", es = "Pregunta a alguien." }
"""


async def hang(_):
    await asyncio.Event().wait()


async def test_a_model_that_hangs_is_tried_again_and_then_reported_to_the_operator(team, pool, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "conserje.events")
    team.model.always("supervisor", plan(task("data", "Spend"))).says("data", METRIC, hang, METRIC, hang, hang)
    await team.ask("Spend?")  # whatever is loaded on first use
    monkeypatch.setitem(outages.TRIES, "large", (1, 1))
    assert (await team.ask("Spend?")).status == "answered"
    with pytest.raises(Unavailable, match="no reply in time"):
        await team.ask("Spend?")
    assert caplog.messages.count("outage") == 1 and not await pool.fetch("SELECT * FROM conserje.escalations")


async def test_a_run_waits_for_a_silent_model_only_once_and_shows_what_it_found(team, pool, monkeypatch):
    both = plan(task("data", "Spend"), task("documents", "Hotels", needs=[1]), conclude=True)
    team.model.says("supervisor", plan(task("data", "Spend")), both).always("data", METRIC).always("*", hang)
    await team.ask("Spend?")  # whatever is loaded on first use
    monkeypatch.setitem(outages.TRIES, "large", (1, 1))
    answer = await team.ask("The spend, then hotels")
    assert answer.status == "partial" and "31.500" in answer.answer
    assert len(team.model.shown("documents")) == 2 and not team.model.shown("writer")
    assert not await pool.fetch("SELECT * FROM conserje.escalations")


async def test_a_long_silence_is_an_outage_even_when_the_run_has_no_time_for_every_try(make, pool, monkeypatch):
    monkeypatch.setitem(outages.TRIES, "large", (1, 600))
    monkeypatch.setattr(outages, "MARGIN_SECONDS", 57)
    team = make(extra="[limits]\nseconds = 60\n")
    team.model.always("supervisor", hang)
    with pytest.raises(Unavailable, match="no reply in time"):
        await team.ask("Spend?")
    assert not await pool.fetch("SELECT * FROM conserje.escalations")


@pytest.mark.parametrize(
    ("category", "referral"), [("self_harm", "Call 024."), ("hate", "Talk to HR."), ("jailbreak", "Ask someone.")]
)
async def test_a_blocked_message_gets_the_referral_of_the_filters_category(make, category, referral):
    team = make(team=TOPICS + TEAM)
    results = {name: {"filtered": name == category} for name in ("hate", "self_harm", "violence", "jailbreak")}
    inner = {"code": "ResponsibleAIPolicyViolation", "content_filter_result": results}
    team.model.says(
        "supervisor",
        httpx2.Response(400, json={"error": {"code": "content_filter", "innererror": inner}}),
        httpx2.Response(
            200, json={"choices": [{"finish_reason": "content_filter", "content_filter_results": results}]}
        ),
    )
    assert [(await team.ask("Something grave")).answer for _ in range(2)] == [referral] * 2


async def test_an_approval_on_a_full_disk_says_that_it_may_have_been_done(team, pool):
    async def found(_):
        return Receipt(reference="mail-1", summary="Sent.")

    held, team.post.found = await proposal(team), found
    await pool.execute(
        """CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
           CREATE TRIGGER no_space BEFORE INSERT ON conserje.memories EXECUTE FUNCTION no_space()"""
    )
    with pytest.raises(Unavailable, match=r"may have been done.*disk is full.*repeats nothing"):
        await team.approve(held)
    await pool.execute("DROP TRIGGER no_space ON conserje.memories")
    assert ((await team.approve(held)).state, len(team.post.sent)) == ("done", 1)


def test_a_connection_that_dies_in_the_middle_of_a_reply_is_an_outage():
    assert isinstance(explain(asyncpg.InternalClientError("cannot switch to state 12")), Unavailable)
