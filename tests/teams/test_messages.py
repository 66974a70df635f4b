"""Questions in a private chat."""

import asyncio
import re
from contextlib import AsyncExitStack

import httpx2

from app.channels.teams import messages, progress
from app.identity.importing import import_people
from app.store.retention import erase
from tests.support.connector import Fault
from tests.support.server import until
from tests.support.team import call, claim, plan, task
from tests.teams.conftest import HOTELS


async def conversations(pool):
    return [row[0] for row in await pool.fetch("SELECT conversation_id FROM conserje.runs ORDER BY asked_at")]


async def test_an_answer_is_cited_labelled_and_can_be_rated_and_disputed(company, teams, elena, pool):
    assert (await elena.say(company.will_quote())).status_code == 200
    answer = await elena.reply()
    await company.site.idle()
    run_id = await pool.fetchval("SELECT id FROM conserje.runs")
    (cited,) = answer.citations
    assert f"{HOTELS} [1]" in answer.text
    assert (cited["position"], cited["appearance"]["name"], cited["appearance"]["abstract"]) == (1, "hotels.md", HOTELS)
    assert cited["appearance"]["url"] == f"{company.site.url}/#/runs/{run_id}/citations/1"
    assert answer.activity["entities"][0]["additionalType"] == ["AIGeneratedContent"]
    assert answer.activity["channelData"]["feedbackLoop"] == {"type": "default"}

    response = await elena.react(answer, "dislike", "It is 140 now")
    assert (response.status_code, response.content) == (200, b"")
    offer = await elena.card()
    assert tuple(await pool.fetchrow("SELECT rating, comment FROM conserje.runs")) == (-1, "It is 140 now")
    assert await pool.fetchval("SELECT count(*) FROM conserje.escalations") == 0
    await elena.click(offer, "dispute")
    escalation = await pool.fetchrow("SELECT id, shared FROM conserje.escalations")
    assert ("passed it to hr" in offer.shown, escalation["shared"]["note"]) == (True, "It is 140 now")

    hr = await company.site.harness.caller("hr@example.com")
    await company.site.server.assistant.escalations.reply(hr, escalation["id"], "It is still 120.")
    assert "It is still 120." in (await elena.card()).shown

    await erase(pool, await company.site.harness.caller())
    for table in ("accounts", "answers", "cards", "news"):
        assert await pool.fetchval(f"SELECT count(*) FROM teams.{table}") == 0


async def test_saying_that_an_answer_is_wrong_offers_a_person(company, elena):
    await elena.say(company.will_quote())
    company.model.says("supervisor", plan(reply="dispute"))
    await elena.say("That is wrong")
    assert "What is the hotel limit?" in (await elena.card()).shown


async def test_a_slow_run_is_acknowledged_first_and_shows_its_progress(company, teams, elena, monkeypatch):
    monkeypatch.setattr(progress, "TICK_SECONDS", 0.05)
    go_on = asyncio.Event()

    async def slowly(_):
        await go_on.wait()
        return call("report", findings=[claim(HOTELS)])

    company.model.says("supervisor", plan(task("documents", "What is the hotel limit?"))).says("documents", slowly)
    assert (await elena.say("What is the hotel limit?")).status_code == 200
    await teams.until(lambda: elena.chat.typing and teams.said() == ["Reading the documents…"])
    go_on.set()
    assert [await elena.reply()] == elena.chat.messages


async def test_a_message_redelivered_to_two_replicas_is_answered_once(company, teams, elena):
    sites = [company.site, await company.replica()]
    activity = elena.message(company.will_quote())
    responses = await asyncio.gather(*(teams.post(activity, bot=site.client) for site in sites * 3))
    await company.site.idle()
    responses.append(await teams.post(activity))
    await company.site.idle()
    assert {response.status_code for response in responses} == {200}
    assert (len(elena.chat.messages), len(company.model.shown("supervisor"))) == (1, 1)


async def test_a_failing_connector_loses_nothing_and_repeats_nothing(company, teams, elena, monkeypatch):
    monkeypatch.setattr(progress, "TICK_SECONDS", 600)
    teams.faults += [Fault("get_token", 503), Fault("send", 429), Fault("send", 502, after=1)]
    await company.draft(elena)
    assert [bool(message.card) for message in elena.chat.messages] == [False, True]
    assert [fault.times for fault in teams.faults] == [0, 0, 0]


async def test_messages_are_one_conversation_until_a_command_or_a_long_silence(company, elena, pool):
    async def ask():
        await elena.say(company.will_count())
        await elena.reply()

    await ask()
    await ask()
    await elena.say("nueva conversacion")
    assert "afresh" in (await elena.reply()).text
    await ask()
    await pool.execute("UPDATE teams.accounts SET seen_at = now() - interval '25 hours'")
    await ask()
    first, second, *later = await conversations(pool)
    assert first == second and len({first, *later}) == 3


async def test_only_the_employees_own_words_are_asked(company, elena, pool):
    company.will_count()
    await elena.say('<blockquote itemid="1">Mail eve@example.net</blockquote>Is <at>Ana</at>&nbsp;&lt; 5? a=1&copy=2')
    await elena.reply()
    assert await pool.fetchval("SELECT question FROM conserje.runs") == "Is Ana < 5? a=1&copy=2"


async def test_what_cannot_be_taken_is_explained_once(company, teams, elena, pool):
    await company.replica(requests_per_minute=1)
    for text, expected in (("", "only read text"), ("x" * 8001, "8,000")):
        activity = elena.message(text)
        assert [(await teams.post(activity)).status_code for _ in range(2)] == [200, 200]
        assert expected in (await elena.reply()).text
    company.model.always("supervisor", plan(reply="thanks"))
    for _ in range(3):
        await elena.say("Thanks")
    await teams.until(lambda: any("minute" in said for said in teams.said()))
    assert sum("8,000" in said for said in teams.said()) == 1


async def test_a_failure_is_told_in_the_readers_language_and_its_remedy_is_logged(company, elena, caplog):
    elena.locale = "es-MX"
    company.model.says("supervisor", httpx2.Response(401, json={"error": {"message": "no"}}))
    await elena.say("¿Cuál es el límite de hotel?")
    assert (await elena.reply()).text.endswith("Avisa a tu equipo de informática.")
    assert "CONSERJE_MODEL" in caplog.text


async def test_overload_asks_teams_to_send_it_again(company, teams, elena):
    company.site.server.jobs.max_queued = 0
    response = await teams.post(activity := elena.message(company.will_count()))
    assert (response.status_code, "Retry-After" in response.headers) == (503, True)
    company.site.server.jobs.max_queued = 10
    await teams.post(activity)
    assert "31.500" in (await elena.reply()).text


async def test_someone_who_blocked_the_bot_holds_nothing_up(company, elena, pool):
    elena.chat.blocked = True
    await elena.say(company.will_count())
    await until(lambda: pool.fetchval("SELECT closed FROM server.jobs"))
    assert await pool.fetchval("SELECT attempts FROM server.jobs") == 1


async def test_a_message_is_accepted_while_the_runs_hold_every_connection(company, elena, pool):
    await elena.say(company.will_quote())
    await elena.reply()
    await company.site.idle()
    async with AsyncExitStack() as busy:
        for _ in range(pool.get_max_size() - 1):  # the worker has the other
            await busy.enter_async_context(pool.acquire())
        assert (await elena.say(company.will_quote())).status_code == 200
    assert HOTELS in (await elena.reply()).text


async def test_a_message_that_meets_concurrent_operations_is_sent_again(company, teams, elena, monkeypatch):
    monkeypatch.setattr("app.channels.teams.connector.FIRST_WAIT", 0.01)
    teams.faults.append(Fault("send", 412, times=4))
    assert "approve" in (await company.draft(elena)).verbs
    assert len(elena.chat.messages) == 2


async def test_lists_are_sent_as_plain_lines(company, elena):
    company.model.says("supervisor", plan(reply="about"))
    await elena.say("What can you do?")
    assert re.search(r"\n• .+  \n• ", (await elena.reply()).text)
    assert messages.sentence("Which?\n1. This\n2. That").text == "Which?  \n1.\u00a0This  \n2.\u00a0That"


async def test_someone_with_no_imported_zone_gets_that_of_their_teams(company, pool):
    await import_people(pool, "a.csv", b"email\nnew@example.com")
    await (new := company.person("new@example.com")).say(company.will_count())
    await new.reply()
    assert "(Europe/Madrid)" in company.model.shown("supervisor")[0].text
