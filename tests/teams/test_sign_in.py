import asyncio

from tests.support.connector import Fault
from tests.teams.conftest import HOTELS


async def test_single_sign_on_from_two_clients_resumes_the_question_once(company, elena):
    elena.signed_in = False
    await elena.say(company.will_quote())
    card = await elena.reply()
    assert (card.sign_in["connectionName"], company.model.requests) == ("graph", [])
    responses = await asyncio.gather(elena.single_sign_on(card), elena.single_sign_on(card))
    assert [response.status_code for response in responses] == [200, 200]
    answer = await elena.reply()
    await company.site.idle()
    assert HOTELS in answer.text and elena.chat.messages == [card, answer]


async def test_missing_consent_is_asked_for_and_then_the_question_is_resumed(company, elena):
    elena.signed_in = elena.consented = False
    await elena.say(company.will_quote())
    card = await elena.reply()
    refused = await elena.single_sign_on(card)
    assert (refused.status_code, refused.json()["id"]) == (412, card.sign_in["tokenExchangeResource"]["id"])
    elena.consented = True
    await elena.single_sign_on(card)
    assert HOTELS in (await elena.reply()).text


async def test_the_button_signs_in_but_not_as_someone_else(company, elena, marta):
    elena.signed_in = False
    await elena.say(company.will_quote())
    await elena.reply()
    assert (await elena.invoke("signin/verifyState", {"state": "000000"})).status_code == 412
    assert (await elena.sign_in_by_button(marta.graph_token)).status_code == 412
    assert ("another account" in (await elena.reply()).text, elena.signed_in) == (True, False)
    assert (await elena.sign_in_by_button(company.issuer.graph_token(elena.email))).status_code == 200
    assert HOTELS in (await elena.reply()).text


async def test_an_approval_waits_for_sign_in_and_then_writes_with_the_persons_token(company, teams, elena):
    tokens = []

    async def use_graph(attempt):
        tokens.append(await company.site.server.resources.credentials.token(attempt.caller, ["Mail.Send"]))

    card, company.post.failure = await company.draft(elena), use_graph
    await elena.say("Sign out")
    assert "signed out" in (await elena.reply()).text
    await elena.click(card, "approve")
    prompt = await elena.reply()
    assert ("approve" in card.verbs, company.post.sent) == (True, [])
    await elena.single_sign_on(prompt)
    await teams.until(lambda: "Sent to" in card.shown)
    assert (tokens, len(company.post.sent)) == ([elena.graph_token], 1)


async def test_a_token_that_graph_keeps_refusing_ends_in_a_message_and_not_a_loop(company, elena):
    company.issuer.disabled.add(elena.email)
    await elena.say("Hello")
    await elena.single_sign_on(await elena.reply())
    assert "did not work" in (await elena.reply()).text
    await company.site.idle()
    assert len(elena.chat.messages) == 2


async def test_someone_with_no_employee_record_is_refused_and_not_kept(company, pool):
    stranger = company.person("stranger@example.com")
    await stranger.install()
    await stranger.reply()
    await stranger.say("Hello")
    assert "no active employee record" in (await stranger.reply()).text
    assert (company.model.requests, await pool.fetchval("SELECT count(*) FROM teams.accounts")) == ([], 0)


async def test_a_sign_in_that_fails_leaves_its_codes_in_the_log(company, teams, elena, caplog):
    elena.signed_in = False
    await elena.say("Hello")
    teams.faults.append(Fault("exchange", 412))
    assert (await elena.single_sign_on(await elena.reply())).status_code == 412
    await elena.invoke("signin/failure", {"code": "resourcematchfailed", "message": "Resource match failed"})
    assert all(part in caplog.text for part in ("412 'ServiceError'", "request-1", "resourcematchfailed"))
    assert not elena.signed_in  # a refused exchange is not repeated
