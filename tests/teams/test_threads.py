"""Reaching a person, and both sides writing, without leaving Teams."""

from tests.curation.scripts import HR, unanswered
from tests.teams.test_news import installed


async def test_an_unanswered_question_becomes_a_thread(unstarted, elena, marta, pool):
    company, rosa = unstarted, unstarted.person(HR)
    company.plugins = {}
    await company.replica()
    await installed(rosa, pool)

    await elena.say(unanswered(company.model, "Where are bicycles kept?"))
    offer = await elena.card(60)
    await elena.click(offer, "ask_person")
    assert "Send this to HR" in offer.shown and "bicycles" in offer.shown
    await elena.click(offer, "approve")

    news = await rosa.card()
    assert "bicycles" not in news.shown and "bicycles" not in str(await marta.click(news, "thread"))
    thread = await rosa.click(news, "thread")
    assert "bicycles" in str(thread)
    for _ in range(2):
        await rosa.click(news, "close", {"reply": "In the basement."}, card=thread)

    reply = await elena.card()
    assert "In the basement." in reply.shown
    await elena.click(reply, "reply", {"reply": "It is locked."}, card=await elena.click(reply, "thread"))
    assert "It is locked." in str(await rosa.click(await rosa.card(), "thread"))
    stored = await pool.fetchrow("SELECT state, jsonb_array_length(replies) FROM conserje.escalations")
    assert tuple(stored) == ("open", 2)
