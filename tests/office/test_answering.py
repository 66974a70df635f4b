"""Answers to invitations, and automatic replies, on both offices."""

from datetime import timedelta

import pytest

from app.local.sample.staff import employee
from plugins.base.errors import InvalidInput, Refused
from plugins.office.entra import SCOPES, SETTINGS, ConsentMissing
from plugins.office.plugin import OfficePlugin
from plugins.office.records import MailQuery, Replies
from plugins.office.rules import Rules
from plugins.office.writes import Mail
from tests.office.clerk import ELENA, MARTA, NOW, Clerk, attempt, madrid
from tests.support.entra import graph_token

MONDAY = {"people": ["Marta"], "day": "Monday"}


@pytest.fixture
def clerk(office):
    return Clerk(OfficePlugin(office, Rules()))


async def test_an_invitation_is_answered_once_and_only_as_it_was_shown(clerk, office):
    assert "You organise" in (await clerk.ask("respond_event", {"about": "demo", "response": "accept"})).reason
    assert "your answer" in (await clerk.ask("respond_event", MONDAY)).text
    assert (await clerk.reply(3)).arguments.response == "decline"
    answer = await clerk.edit(response="tentative", comment="If I land in time")
    card = await clerk.card("respond_event", answer)
    assert (card.confirm, dict(card.fields)["Organiser"]) == ("Accept tentatively", f"Marta Ibáñez <{MARTA}>")
    assert await clerk.run("respond_event", answer) == await clerk.run("respond_event", answer)
    assert "already" in (await clerk.ask("respond_event", MONDAY | {"response": "tentative"})).reason

    yes = await clerk.propose("respond_event", MONDAY | {"response": "accept"})
    event = await office.event(employee(MARTA).caller, yes.event)
    await office.move(employee(MARTA).caller, event, event.start, event.end + timedelta(hours=1))
    with pytest.raises(Refused, match="changed"):
        await clerk.run("respond_event", yes)


async def test_the_organiser_hears_the_answer(graph, graph_office, local_office):
    receipts = []
    for office in (graph_office, local_office):
        clerk = Clerk(OfficePlugin(office, Rules(announce=office is local_office)))
        draft = {"people": ["Marta"], "series": True, "response": "decline", "comment": "Away"}
        receipts.append(await clerk.run("respond_event", await clerk.propose("respond_event", draft)))
    assert (graph.told, receipts[0].notices) == ([(MARTA, "decline", "Away")], ())
    [notice] = receipts[1].notices
    assert notice.text["en"] == "Elena Navarro has declined “Reunión semanal de Ventas”: the whole series.\nAway"


async def test_each_invitation_of_some_days_gets_a_card_and_ones_own_meetings_are_named(clerk):
    draft = {"response": "decline", "each": True}
    prepared = await clerk.ask("respond_event", draft | {"day": "29 March to 5 April"})
    assert [one.arguments.start.day for one in (prepared, *prepared.others)] == [29, 5]
    assert "Demo para Olivares" in prepared.stated.findings[0].statement
    nothing = await clerk.ask("respond_event", draft | {"day": "Friday"})
    assert nothing.findings[0].statement == "You have no invitation to answer in that time."


async def test_an_automatic_reply_shows_what_it_replaces_and_replaces_nothing_else(clerk, office):
    await office.set_replies(ELENA, Replies(message="In training", outside_message="Busy"))
    reply = await clerk.propose("set_auto_reply", {"first_day": "26 to 29 March"})
    shown = dict((await clerk.card("set_auto_reply", reply)).fields)
    assert shown["Replaces"] == "On, with no end\nIn training\nTo people outside the company: Busy"
    longer = await clerk.edit(last_day="2027-03-30")
    assert "Tue 30 Mar" in longer.message
    for cause, changes in {"on or after": {"last_day": "2027-03-01"}, "characters": {"message": " "}}.items():
        with pytest.raises(InvalidInput, match=cause):
            await clerk.edit(**changes)

    assert await clerk.run("set_auto_reply", longer) == await clerk.run("set_auto_reply", longer)
    now = await office.replies(ELENA)
    assert (now.start, now.end, now.outside_message) == (madrid("2027-03-26"), madrid("2027-03-31"), "")
    with pytest.raises(Refused, match="changed since"):
        await clerk.run("set_auto_reply", reply)

    clerk.card_shown = None
    await clerk.run("set_auto_reply", await clerk.propose("set_auto_reply", {"off": True}))
    assert "is off" in (await clerk.ask("set_auto_reply", {"off": True})).reason


async def test_a_reply_that_starts_today_starts_now(clerk, office):
    reply = await clerk.propose("set_auto_reply", {"back": "Friday", "message": "Ill"})
    await clerk.run("set_auto_reply", reply)
    await clerk.run("set_auto_reply", reply, now=NOW + timedelta(hours=1))
    assert await office.replies(ELENA) == Replies(message="Ill", start=NOW, end=madrid("2027-03-26"))


async def test_the_local_office_sends_the_reply_while_it_is_on(local_office):
    await local_office.set_replies(employee(MARTA).caller, Replies(message="Away", start=NOW, end=madrid("2027-03-25")))
    for key, now in (("during", NOW), ("after", madrid("2027-03-25"))):
        await local_office.send(Mail(to=(MARTA,), subject=key, body="Hi"), attempt(key, now=now))
    [reply] = await local_office.messages(ELENA, MailQuery(words=("away",)))
    assert (reply.sender.email, reply.subject) == (MARTA, "Automatic reply: during")


async def test_without_the_optional_scope_only_automatic_replies_fail(graph_office, monkeypatch):
    async def granted(caller, scopes):
        return graph_token(caller.email, SCOPES)

    monkeypatch.setattr(graph_office.connection.credentials, "token", granted)
    clerk = Clerk(OfficePlugin(graph_office, Rules()))
    with pytest.raises(ConsentMissing, match=SETTINGS[0]):
        await clerk.ask("set_auto_reply", {"first_day": "Friday"})
    assert await clerk.propose("respond_event", MONDAY | {"response": "accept"})
