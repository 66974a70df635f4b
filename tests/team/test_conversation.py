import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import httpx2
import pytest

from app.store.audit import AuditTrail
from app.store.people import People
from app.wiring.operations import Operations
from plugins.base.errors import Conflict, NotFound, Unavailable
from tests.support.team import call, plan, task
from tests.team.scripts import MAIL, MAIL_TASK, METRIC, QUOTE_HOTEL, proposal

SPEND = plan(task("data", "the spend"))
TOPIC = """
[sensitive.loss]
referral = { en = "Talk to Pat.", es = "Habla con Pat." }
lookup = { en = "hotels", es = "hotels" }
terms = ["passed away"]
"""


async def test_a_conversation_is_private_to_its_owner(team):
    team.model.says("supervisor", plan(reply="greeting"))
    first = await team.ask("Hello")
    assert (first.answer, first.specialists) == ("Hello, Elena. How can I help?", ())
    with pytest.raises(NotFound):
        await team.ask("Hello", first, user="manager@example.com")
    with pytest.raises(NotFound):
        await team.assistant.history(await team.caller("manager@example.com"), first.conversation_id)


@pytest.mark.parametrize("profile", ["small", "large"])
async def test_a_follow_up_gets_the_specialists_typed_state(make, profile):
    team = make(profile)
    team.model.says("supervisor", SPEND, plan(task("data", "and before", follows=True))).always("data", METRIC)
    await team.ask("And the one before?", await team.ask("How much did Sales spend?"))
    assert [(job.follows, job.state) for job in team.ledger.jobs] == [(False, {}), (True, {"metric": "spend"})]


async def test_the_reply_to_a_question_arrives_with_the_request_and_the_question(team):
    team.model.says("supervisor", plan(task("actions", "Send a mail", writes=["send_mail"])))
    team.model.says("actions", call("send_mail", to="?", body="Hi."), call("send_mail", to="ana@example.com", body=""))
    asked = await team.ask("Send a mail saying hi")
    assert (asked.status, asked.answer) == ("needs_input", "To whom?")
    team.model.says("supervisor", plan(task("actions", "Send it to ana@example.com", follows=True)))
    (held,) = (await team.ask("ana@example.com", asked)).proposals
    assert held.arguments == {"to": "ana@example.com", "body": "Hi."}
    assert all("Send a mail" in request.text and "To whom?" in request.text for request in team.model.requests[-2:])


async def test_a_new_request_is_not_taken_for_that_reply(team):
    team.model.says("supervisor", plan(task("actions", "Send a mail", writes=["send_mail"])), SPEND)
    team.model.says("actions", call("send_mail", to="?", body="Hi.")).says("data", METRIC)
    assert (await team.ask("How much did Sales spend?", await team.ask("Send a mail"))).specialists == ("data",)


async def test_a_long_history_stops_growing_the_prompt(team):
    team.model.always("supervisor", SPEND).always("data", METRIC)
    answer = None
    for number in range(10, 24):
        answer = await team.ask(f"Spend {number} " + "and more " * 300, answer)
    sizes = [len(request.text) for request in team.model.shown("supervisor")]
    assert (
        len(set(sizes[7:])) == 1
        and len(await team.assistant.history(await team.caller(), answer.conversation_id)) == 14
    )


@pytest.mark.parametrize(("profile", "text"), [("large", "That thing"), ("small", "And the one before?")])
async def test_a_vague_request_gets_a_question_back(make, profile, text):
    team = make(profile)
    team.model.says("supervisor", plan(question="Which thing?"))
    answer = await team.ask(text)
    assert (answer.status, answer.specialists) == ("needs_input", ())


async def test_a_sensitive_matter_gets_the_referral_and_the_entitlement_and_goes_no_further(make):
    team = make(extra=TOPIC)
    team.model.says("documents", QUOTE_HOTEL).says("supervisor", plan(topic="loss"), plan(reply="thanks"))
    answer = await team.ask("My aunt passed away")
    assert answer.answer.startswith("Talk to Pat.") and answer.citations and answer.escalations == ()
    await team.ask("Thanks", answer)
    assert all("aunt" not in request.text for request in team.model.requests[1:])


async def test_a_sensitive_follow_up_stays_private_after_a_turn_that_came_to_nothing(make):
    team = make(extra=TOPIC)
    team.model.always("documents", QUOTE_HOTEL)
    team.model.says("supervisor", plan(), plan(question="What for?"), plan(task("documents", "in-laws", follows=True)))
    aside = await team.ask("A form", await team.ask("My aunt passed away"))
    assert (await team.ask("And for an in-law?", aside)).answer.startswith("Talk to Pat.")


async def test_a_follow_up_to_a_sensitive_matter_has_its_subject_and_stays_as_private(make):
    team = make(extra=TOPIC)
    team.model.always("documents", QUOTE_HOTEL)
    team.model.says("supervisor", plan(), plan(task("documents", "leave for an in-law", follows=True)))
    team.model.says("supervisor", plan(reply="thanks"))
    answer = await team.ask("And for my wife's uncle?", await team.ask("My aunt passed away"))
    assert answer.answer.startswith("Talk to Pat.") and answer.citations
    await team.ask("Thanks", answer)
    _, second, third = [request.text for request in team.model.requests if "Message:" in request.text]
    assert team.assistant.roster.sensitive["loss"].lookup("en") in second
    assert "aunt" not in second and "uncle" not in third and "in-law" not in third


async def test_a_disputed_answer_reaches_its_group_and_the_reply_comes_back(team):
    team.model.says("supervisor", SPEND, plan(reply="greeting"), plan(reply="greeting")).says("data", METRIC)
    answer, desk = await team.ask("The spend?"), team.assistant.escalations
    employee, finance, hr = [await team.caller(f"{name}@example.com") for name in ("employee", "finance", "hr")]
    filed = await team.assistant.dispute(employee, answer.run_id, "Too high")
    assert filed.shared == {"question": "The spend?", "answer": answer.answer, "note": "Too high"}
    assert await desk.visible_to(finance) == [filed] and await desk.visible_to(hr) == []
    with pytest.raises(NotFound):
        await desk.reply(hr, filed.id, "No")
    await desk.reply(employee, filed.id, "It doubled in May")
    await desk.reply(finance, filed.id, "It includes a trade fair.")
    await desk.close(finance, filed.id)
    with pytest.raises(Conflict):
        await desk.reply(finance, filed.id, "More")
    assert await desk.visible_to(finance) == [] and len((await desk.visible_to(employee))[0].replies) == 2
    assert "trade fair" in (await team.ask("Hello")).messages[0].text and (await team.ask("Hello")).messages == ()


async def test_memory_holds_stated_preferences_and_receipts_and_can_be_erased(team):
    await team.approve(await proposal(team))
    team.model.says("supervisor", plan(reply="remember"), SPEND).says("data", METRIC)
    await team.ask("Remember that I like short tables")
    await team.ask("The spend?")
    caller, memories = await team.caller(), team.assistant.memories
    assert (
        team.ledger.jobs[0].preferences == ("Remember that I like short tables",) and team.ledger.jobs[0].episodes == ()
    )
    episode, _ = await memories.of(caller.id)
    assert (episode.tool, episode.text) == ("send_mail", "mail-1")
    with pytest.raises(NotFound):
        await memories.erase("sample-2", episode.id)
    assert await memories.erase(caller.id, None) == 2 and await memories.of(caller.id) == ()


async def everything_stored(pool):
    tables = await pool.fetch(
        "SELECT tablename FROM pg_tables WHERE schemaname = 'conserje' AND tablename <> 'example_vectors'"
    )
    return {table: str(await pool.fetch(f"SELECT t::text FROM conserje.{table} t")) for (table,) in tables}


async def busy_day(team):
    held = await proposal(team)
    await team.approve(held)
    await team.assistant.memories.prefer("sample-3", "I like the report short")
    filed = await team.assistant.dispute(await team.caller(), held.run_id, "About the report")
    await team.assistant.escalations.close(await team.caller(), filed.id)


async def test_an_erased_person_leaves_no_trace_and_a_valid_audit_chain(team, pool):
    await busy_day(team)
    await Operations(team.installation).erase("employee@example.com")
    stored = await everything_stored(pool)
    assert not [table for table, text in stored.items() if "employee@" in text or "Elena" in text or "report" in text]
    assert sorted(table for table, text in stored.items() if re.search(r"sample-3\b", text)) == [
        "audit",
        "erased",
    ]
    assert (await AuditTrail(pool).verify()).valid


@pytest.mark.parametrize("reply", [MAIL, httpx2.Response(500)], ids=["proposes", "fails"])
async def test_a_run_that_outlives_its_owners_erasure_stores_nothing_of_them(team, pool, reply):
    caller = await team.caller()

    async def erase_meanwhile(_):
        await Operations(team.installation).erase(caller.email)
        return reply

    team.model.says("supervisor", plan(MAIL_TASK)).says("actions", erase_meanwhile)
    with suppress(Unavailable):
        await team.assistant.ask(caller, "Mail ana@example.com that the report is ready")
    assert not [
        table for table, text in (await everything_stored(pool)).items() if "@example.com" in text and table != "people"
    ]
    assert (await AuditTrail(pool).verify()).valid
    await People(pool).save([caller])
    team.model.says("supervisor", plan(MAIL_TASK)).says("actions", MAIL)
    await team.ask("Mail ana@example.com that the report is ready")
    assert len(await team.pending()) == 1


async def test_retention_purges_every_store(team, pool, resources):
    await busy_day(team)
    assert not any((await Operations(team.installation).purge(days=30)).values())
    resources.clock = lambda: datetime.now(UTC) + timedelta(days=31)
    await Operations(team.installation).purge(days=30)
    assert not [table for table, text in (await everything_stored(pool)).items() if "report" in text]
    assert (await AuditTrail(pool).verify()).valid
