"""In a group, only what is the same for everyone is said aloud."""

from app.wiring.documents import leave_out_sample, library
from tests.support.connector import Fault
from tests.support.team import call, claim, plan, task
from tests.teams.conftest import HOTELS, HR_GROUP

POINTER = "I've replied in our private chat."


def texts(chat):
    return [message.shown for message in chat.messages]


async def test_a_personal_question_is_answered_in_private_and_only_the_requester_can_approve(company, elena, marta):
    group = company.teams.group(elena, marta)
    await marta.install()
    await marta.reply()
    await elena.say(company.will_count(), group)
    assert "How much did we spend?" in (await elena.reply()).text
    assert "31.500" in (await elena.reply()).text

    await elena.say(company.will_draft(), group)
    card = await elena.card()
    assert "Only the person who asked" in await marta.click(card, "approve")
    await company.site.idle()
    assert company.post.sent == []
    await elena.click(card, "approve")
    await company.site.idle()
    assert (len(company.post.sent), texts(group), len(marta.chat.messages)) == (1, [POINTER] * 2, 1)


async def test_an_open_policy_is_answered_in_the_group_and_rated_only_by_its_asker(company, elena, marta, pool):
    group = company.teams.group(elena, marta)
    await elena.say(company.will_quote(), group)
    answer = await elena.reply(group)
    await company.site.idle()
    assert (HOTELS in answer.text, elena.chat.messages) == (True, [])
    assert await pool.fetchval("SELECT question FROM conserje.runs") == "What is the hotel limit?"
    await marta.react(answer, "like")
    await elena.react(answer, "dislike")
    await elena.card()
    assert (await pool.fetchval("SELECT rating FROM conserje.runs"), group.messages) == (-1, [answer])


async def test_a_guest_or_an_unknown_roster_makes_every_answer_private(company, teams, elena):
    with_guest, unlisted = teams.group(elena, company.person("guest@example.net", role="guest")), teams.group(elena)
    teams.faults.append(Fault("members", 403, after=1))
    for group in (with_guest, unlisted):
        await elena.say(company.will_quote(), group)
        assert (await elena.reply(group)).text == POINTER
    assert sum(HOTELS in text for text in texts(elena.chat)) == 2


async def test_the_private_chat_takes_the_conversation_over_and_the_group_never_hears_of_it(company, elena, pool):
    group = company.teams.group(elena)
    for chat, question in ((group, company.will_count), (None, company.will_count), (group, company.will_quote)):
        await elena.say(question(), chat)
        await company.site.idle()
    rows = await pool.fetch("SELECT conversation_id FROM conserje.runs ORDER BY asked_at")
    assert rows[0] == rows[1] != rows[2]
    assert "spend" not in company.model.shown("supervisor")[-1].body["messages"][-1]["content"]


async def test_without_a_private_chat_the_group_learns_nothing(company, teams, elena):
    teams.faults.append(Fault("open_chat", 403))
    await elena.say(company.will_count(), group := teams.group(elena))
    await company.site.idle()
    assert ["needs a private chat" in said for said in teams.said()] == [True]
    assert len(group.messages) == 1


async def test_sign_in_for_a_groups_question_happens_in_private(company, teams, elena):
    elena.signed_in = False
    await elena.say(company.will_quote(), group := teams.group(elena))
    assert "sign in" in (await elena.reply(group)).text
    await elena.single_sign_on(await elena.reply())
    assert HOTELS in (await elena.reply(group)).text


async def test_restricted_documents_and_sensitive_matters_stay_out_of_the_group(unstarted, teams, resources):
    """With the real documents specialist, and groups from Graph."""
    company, bonus, report = unstarted, "The director bonus is 30 % of salary.", "You can report harassment to HR."
    await leave_out_sample(resources)
    shelf = await library(resources)
    await shelf.upload("bonus.md", bonus.encode(), ["hr"])
    await shelf.upload("hotels.md", HOTELS.encode(), ["everyone"])
    await shelf.upload("conduct.md", report.encode(), ["everyone"])
    company.plugins, company.issuer.groups["hr@example.com"] = {}, [HR_GROUP]
    await company.replica()
    group = teams.group(rosa := company.person("hr@example.com"), elena := company.person())

    async def ask(question, person=rosa):
        known = len(group.messages)
        await person.say(question, group)
        await company.site.idle()
        (reply,) = group.messages[known:]
        return reply.text

    assert await ask(company.will_quote("What is the director bonus?", bonus)) == POINTER
    assert bonus in texts(rosa.chat)[-1]
    hotels = "Up to what are hotels refunded a night?"
    assert HOTELS in await ask(company.will_quote(hotels), elena)
    # Rosa's model is shown the restricted passage too, and it could shape an answer that does not cite it.
    assert await ask(company.will_quote(hotels)) == POINTER
    assert bonus in company.model.shown("documents")[-1].text and HOTELS in texts(rosa.chat)[-1]
    company.model.always("supervisor", plan(task("documents", "How can I report harassment?")))
    company.model.always("documents", call("report", findings=[claim(report)]))
    assert await ask("How can I report harassment?", elena) == POINTER

    company.issuer.groups["hr@example.com"] = []
    await company.look_groups_up_again()
    company.model.always("supervisor", plan(task("documents", "What is the director bonus?")))
    company.model.always("documents", call("report", findings=[]))
    await ask("What is the director bonus?")
    assert "30 %" not in texts(rosa.chat)[-1]
