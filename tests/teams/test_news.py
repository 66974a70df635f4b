"""What people are told without having asked."""

from app.identity.importing import import_people
from app.store.messages import post
from plugins.base import Notice
from tests.leave.conftest import FRIDAY
from tests.support.connector import Fault
from tests.support.server import until
from tests.support.team import call, plan, task


async def tell(pool, person, text):
    async with pool.acquire() as connection:
        await post(connection, Notice(recipient=person.email, text={"en": text}), "sample-1")


async def installed(person, pool):
    await person.install()
    await person.reply()
    await until(lambda: pool.fetchval("SELECT chat FROM teams.accounts WHERE object_id = $1", person.object_id))


async def test_a_leave_request_reaches_the_manager_and_the_decision_comes_back(unstarted, teams, elena, marta, pool):
    company, wish = unstarted, "quiero el 15 y el 16 de diciembre"
    company.resources.clock, company.plugins = lambda: FRIDAY, {}
    company.model.says("supervisor", plan(task("leave", wish, writes=["request_leave"])))
    company.model.says("leave", call("request_leave", when="el 15 y el 16 de diciembre")).always(
        "documents", call("report", findings=[])
    )
    await company.replica()
    await installed(marta, pool)

    await elena.say(wish)
    card = await elena.card(60)
    form = await elena.click(card, "edit")
    await elena.click(card, "save", {"field_last_day": "2026-12-15", "field_half": "afternoon"}, card=form)
    assert "tarde" in card.shown
    await elena.click(card, "approve")
    request = await marta.card()
    assert "Elena Navarro" in request.shown
    assert "Only the person" in await elena.click(request, "Aprobar…")
    await marta.click(request, "Aprobar…")
    decision = await marta.card()
    state = "SELECT state FROM hr.requests WHERE email = $1 AND first_day = '2026-12-15'"
    assert await pool.fetchval(state, elena.email) == "pending"
    await marta.click(decision, "approve")
    assert "aprobada" in (await elena.card()).shown
    assert await pool.fetchval(state, elena.email) == "approved"


async def test_news_is_sent_once_and_in_order_by_two_replicas_despite_failures(company, teams, elena, pool):
    await company.replica()
    await installed(elena, pool)
    teams.faults.append(Fault("send", 503, times=2, after=1))
    for number in range(4):
        await tell(pool, elena, f"News {number}")
    await until(lambda: pool.fetchval("SELECT bool_and(delivered) FROM conserje.messages"))
    assert [message.shown for message in elena.chat.messages[1:]] == [f"News {number}" for number in range(4)]


async def test_news_waits_for_someone_who_cannot_be_reached(company, teams, elena, pool):
    await installed(elena, pool)
    elena.chat.blocked = True
    await tell(pool, elena, "Your request was approved.")
    await until(lambda: pool.fetchval("SELECT chat IS NULL FROM teams.accounts"))
    elena.chat.blocked = False
    await elena.say(company.will_count())
    await teams.until(lambda: len(elena.chat.messages) == 3)
    await company.site.idle()
    assert teams.said().count("Your request was approved.") == 1


async def test_a_new_holder_of_an_address_is_not_sent_the_old_ones_news(company, teams, elena, pool):
    await elena.say(company.will_count())
    await elena.reply()
    successor = teams.user("99999999-9999-4999-8999-999999999999", "unused", email=elena.email)
    await successor.install()
    await successor.reply()
    await tell(pool, elena, "Your request was approved.")
    await elena.card()
    assert len(successor.chat.messages) == 1


async def test_an_install_by_policy_is_welcomed_once_and_gets_news(company, marta, pool):
    await marta.get_by_policy()
    await marta.reply()
    await marta.install()
    await tell(pool, marta, "Elena asks for leave.")
    assert (await marta.reply()).shown == "Elena asks for leave."


async def test_news_opens_a_chat_with_someone_of_whom_teams_said_nothing(company, teams, elena, marta, pool):
    await installed(elena, pool)
    rosa = company.person("hr@example.com", has_app=False)
    rows = "".join(f"\n{person.email},{person.object_id}" for person in (rosa, marta))
    await import_people(pool, "a.csv", f"email,object id{rows}".encode())
    for person in (rosa, marta):
        await tell(pool, person, "Elena asks for leave.")
    assert (await marta.card()).shown == "Elena asks for leave."
    await until(lambda: pool.fetchval("SELECT count(*) = 1 FROM conserje.messages WHERE NOT delivered"))
    assert rosa.chat.messages == []
