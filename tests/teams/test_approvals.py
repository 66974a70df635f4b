"""A proposal's card, from its first showing to its outcome."""

import asyncio

import pytest

from plugins.base import Prepared
from plugins.base.errors import InvalidInput, NoEffect
from tests.support.chats import shown
from tests.support.connector import Fault
from tests.support.team import call, plan, task


async def pending(company):
    return await company.site.harness.pending()


async def test_approval_sends_once_and_the_card_becomes_its_outcome(company, teams, elena):
    card = await company.draft(elena)
    assert ("It is ready." in card.shown, card.verbs, company.post.sent) == (True, ["approve", "edit", "reject"], [])
    sites, original = [company.site, await company.replica()], card.card
    await asyncio.gather(*(elena.click(card, "approve", card=original, bot=site.client) for site in sites * 2))
    await company.site.idle()
    assert [(mail.to, mail.body) for mail in company.post.sent] == [("bob@example.com", "It is ready.")]
    assert ("Sent to bob@example.com." in card.shown, card.verbs, elena.chat.messages[-1]) == (True, [], card)


async def test_a_rejected_card_cannot_be_approved_from_a_stale_client(company, elena):
    original = (card := await company.draft(elena)).card
    await elena.click(card, "reject")
    await elena.click(card, "approve", card=original)
    await company.site.idle()
    assert ("Rejected" in card.shown, card.verbs, company.post.sent) == (True, [], [])


async def test_nobody_elses_click_does_anything(company, teams, elena, marta):
    card, stranger = await company.draft(elena), company.person("stranger@example.com")
    await company.draft(marta)
    group, before = teams.group(elena, marta), card.card
    (data,) = {action["data"]["id"] for action in before["actions"]}
    for verb in ("approve", "reject", "edit", "save", "show", "happened", "choose", "dispute", "other"):
        forged = {"actions": [{"type": "Action.Execute", "title": verb, "verb": verb, "data": {"id": data}}]}
        for person, chat in ((marta, None), (marta, group), (stranger, None), (elena, group)):
            assert "Only the person who asked" in await person.click(card, verb, card=forged, chat=chat)
    await company.site.idle()
    assert (card.card, company.post.sent, group.messages) == (before, [], [])
    assert [proposal.state for proposal in await pending(company)] == ["pending"]


async def test_an_edit_is_shown_before_it_can_be_approved_and_kills_the_old_card(company, elena):
    original = (card := await company.draft(elena)).card
    form = await elena.click(card, "edit")
    assert [action["verb"] for action in form["actions"]] == ["save", "show"]
    assert await elena.click(card, "show", card=form) == original
    for _ in range(2):
        saved = await elena.click(card, "save", {"field_body": "Done.\r\nElena"}, card=form)
        assert saved == card.card and "Done.\nElena" in shown(saved)
    assert len(await pending(company)) == 1

    await elena.click(card, "approve", card=original)
    await company.site.idle()
    assert company.post.sent == []
    await company.teams.until(lambda: card.card == saved)
    await elena.click(card, "approve")
    await company.site.idle()
    assert [mail.body for mail in company.post.sent] == ["Done.\nElena"]


async def test_a_refused_edit_keeps_what_was_typed(company, elena, monkeypatch):
    async def review(*_):
        raise InvalidInput("That is not an address.")

    monkeypatch.setattr(company.post, "review", review)
    card = await company.draft(elena)
    form = await elena.click(card, "save", {"field_to": "bob"}, card=await elena.click(card, "edit"))
    assert "That is not an address." in shown(form)
    assert [each["value"] for each in form["body"] if "value" in each] == ["bob", "It is ready."]


async def test_a_card_follows_what_happens_elsewhere(company, teams, elena):
    first = await company.draft(elena)
    teams.faults.append(Fault("update", 500))
    second = await company.draft(elena, "Dear Bob, it is ready.", follows=True)
    await teams.until(lambda: "Replaced" in first.shown)
    await elena.say("Pending approvals")
    copy = await elena.card()
    assert copy.card == second.card
    await company.site.harness.approve((await pending(company))[0])
    await teams.until(lambda: "Sent to" in second.shown and "Sent to" in copy.shown)


async def test_a_write_that_did_not_start_keeps_its_buttons_and_a_doubtful_one_is_settled(company, elena):
    errors = [TimeoutError(), NoEffect("No token. Check CONSERJE_CLIENT_ID.")]

    async def fail(_):
        raise errors.pop()

    card, company.post.failure = await company.draft(elena), fail
    await elena.click(card, "approve")
    await company.site.idle()
    assert "Nothing was done, because a service" in card.shown and "CONSERJE" not in card.shown
    await elena.click(card, "approve")
    await company.site.idle()
    assert card.verbs == ["happened", "did_not_happen"]
    await elena.click(card, "happened")
    await company.site.idle()
    assert ("You confirmed" in card.shown, card.verbs, company.post.sent) == (True, [], [])


async def test_the_rest_of_a_plan_is_answered_once_after_approval(company, elena):
    mail = task("actions", "Mail bob@example.com", writes=["send_mail"])
    company.model.says("supervisor", plan(mail, task("data", "Then find the spend", needs=[1], after_approval=True)))
    company.model.says("actions", call("send_mail", to="bob@example.com", body="Hello"))
    company.model.says("data", call("metric", query="spend"))
    await elena.say("Mail bob@example.com, then find the spend")
    original = (card := await elena.card()).card
    for _ in range(2):
        await elena.click(card, "approve", card=original)
    await company.site.idle()
    assert sum("31.500" in message.text for message in elena.chat.messages) == 1


async def test_someone_who_has_left_cannot_use_their_card(company, elena, pool):
    card = await company.draft(elena)
    await pool.execute("UPDATE conserje.people SET active = false WHERE email = $1", elena.email)
    assert "no active employee record" in await elena.click(card, "edit")
    await elena.click(card, "approve")
    assert "no active employee record" in (await elena.reply()).text
    assert company.post.sent == []


@pytest.mark.parametrize("problem", [None, "That is not an address."])
async def test_an_edit_that_outlasts_the_invoke_is_acknowledged_and_shown_afterwards(
    company, teams, elena, monkeypatch, problem
):
    answered = asyncio.Event()

    async def review(arguments, job):
        await answered.wait()
        if problem:
            raise NoEffect(problem)
        return Prepared(arguments, {})

    card = await company.draft(elena)
    form = await elena.click(card, "edit")
    monkeypatch.setattr(company.post, "review", review)
    monkeypatch.setattr("app.channels.teams.bot.INVOKE_SECONDS", 0.05)
    assert "Working on it" in await elena.click(card, "save", {"field_body": "Late."}, card=form)
    answered.set()
    await teams.until(lambda: "save" in card.verbs if problem else "Late." in card.shown)
