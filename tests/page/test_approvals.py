from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from playwright.async_api import expect

from plugins.office.mail.sending import MailAction
from tests.page.scripts import HOTEL, citing, leave, mail, meeting
from tests.page.visitor import PHONE
from tests.support.team import call, plan, task

pytestmark = pytest.mark.asyncio(loop_scope="package")


async def reports_sent(visitor):
    return [sent for sent in await visitor.get("/api/outbox") if sent["subject"] == "Report"]


async def test_a_mail_is_edited_approved_and_sent_once(visit, model):
    visitor, body = await visit(), "The <b>final</b> report is ready.\n\nThanks!"
    exchange = await visitor.ask(mail(model))
    await expect(exchange.get_by_text("The report is ready.")).to_have_count(1)
    await expect(exchange.get_by_role("list", name="Where each part came from")).to_contain_text("Drafted by AI")
    await visitor.button("Edit").click()
    await exchange.get_by_label("Body").fill(body)
    await exchange.get_by_label("Cc", exact=True).fill("not an address")
    await visitor.button("Save and review").click()
    await expect(exchange.get_by_role("alert")).to_contain_text("not an address")
    await exchange.get_by_label("Cc", exact=True).fill("Rosa, felix ar")
    await visitor.button("Félix Aranda finance@example.com").click()
    await visitor.button("Save and review").click()
    await expect(exchange.get_by_role("definition").last).to_have_text(body)
    assert not await reports_sent(visitor)

    await visitor.button("Approve").dblclick()
    await expect(exchange).to_contain_text("Sent “Report”")
    await expect(visitor.button("Approve")).to_have_count(0)
    (sent,) = await reports_sent(visitor)
    assert (sent["to"], sent["cc"]) == (["manager@example.com"], ["hr@example.com", "finance@example.com"])
    await visitor.page.reload()
    await expect(exchange.locator(".pill")).to_have_text(["Replaced", "Done"])
    await visitor.go("Mail")
    await visitor.main.get_by_role("link", name="Sent").click()
    await visitor.main.get_by_text("Report", exact=True).click()
    await expect(visitor.main.get_by_text(body)).to_be_visible()


async def test_the_pending_list_shows_warnings_and_rejects(visit, model):
    visitor = await visit()
    await visitor.ask(mail(model, "someone@elsewhere.example"))
    await visitor.go("Approvals 1")
    await expect(visitor.main.locator(".notice")).to_contain_text("elsewhere.example")
    await visitor.button("Reject").click()
    await expect(visitor.main).to_contain_text("Nothing was done.")
    await expect(visitor.page.get_by_role("link", name="Approvals", exact=True)).to_be_visible()
    assert not await reports_sent(visitor)


async def test_a_card_that_was_replaced_or_decided_elsewhere_says_so(visit, model):
    visitor = await visit()
    first = await visitor.ask(mail(model))
    await visitor.ask(mail(model) + ", please")
    await expect(visitor.page.get_by_role("article").first.locator(".pill")).to_have_text("Replaced")
    (pending,) = await visitor.get("/api/approvals")
    await visitor.page.request.post(f"/api/approvals/{pending['id']}/reject", data={})
    await visitor.button("Approve").click()
    await expect(first.locator(".pill")).to_have_text("Rejected")
    await expect(first.get_by_role("alert")).to_contain_text("already turned this down")


async def test_an_unknown_outcome_is_settled_and_the_plan_goes_on(visit, model, monkeypatch):
    async def time_out(*_):
        raise TimeoutError

    monkeypatch.setattr(MailAction, "execute", time_out)
    monkeypatch.setattr(MailAction, "reconcile", time_out)
    visitor, question = await visit(), mail(model)
    later = task("documents", "How much are hotels refunded a night?", needs=[1], after_approval=True)
    model.replies["supervisor"].clear()
    model.says("supervisor", plan(task("actions", question, writes=["send_mail"]), later))
    model.says("documents", citing(HOTEL))
    exchange = await visitor.ask(question)
    await visitor.button("Approve").click()
    await expect(exchange).to_contain_text("Outcome unknown")
    await visitor.button("It happened").click()
    await expect(exchange).to_contain_text("You confirmed that it was done.")
    await expect(visitor.page.get_by_role("article").last).to_contain_text(HOTEL)


async def test_a_meeting_is_edited_in_its_own_zone_whatever_the_browsers(visit, model):
    visitor = await visit("employee@example.com", timezone_id="Asia/Tokyo")
    exchange = await visitor.ask(meeting(model))
    await visitor.button("Edit").click()
    day, _, time = (await exchange.get_by_label("Start").input_value()).partition("T")
    assert time == "16:00"
    await exchange.get_by_label("End", exact=True).fill(f"{day}T17:15")
    await visitor.button("Save and review").click()
    await visitor.button("Approve").click()
    await expect(exchange.locator(".pill")).to_have_text("Done")
    (event,) = [event for event in await visitor.get("/api/calendar?days=30") if event["subject"] == "Forecast"]
    assert f"{datetime.fromisoformat(event['end']).astimezone(ZoneInfo('Europe/Madrid')):%F %H:%M}" == f"{day} 17:15"
    await visitor.go("Calendar")
    await expect(visitor.main.get_by_role("listitem").filter(has_text="Forecast")).to_contain_text("16:00 – 17:15")


async def test_a_meeting_moves_whole_on_a_phone_and_is_in_the_calendar_however_far(visit, model):
    visitor = await visit(**PHONE)
    exchange = await visitor.ask(meeting(model))
    await visitor.button("Edit").click()
    day = f"{datetime.now(ZoneInfo('UTC')).year + 2}-03-03"
    await exchange.get_by_label("Start").fill(f"{day}T17:00")
    await expect(exchange.get_by_label("End", exact=True)).to_have_value(f"{day}T17:30")
    await exchange.get_by_label("Body").fill("Bring the numbers.")
    await exchange.get_by_label("Attendees").fill("Marta Ibáñez, itz")
    await expect(exchange.get_by_role("group", name="Colleagues")).to_contain_text("Itzel")
    await visitor.look("editor")
    await visitor.button("Itzel Montiel itzel.montiel@example.com").click()

    async def lose_the_reply(route):
        await route.fetch()
        await route.abort()

    await visitor.page.route("**/edit", lose_the_reply, times=1)
    await visitor.button("Save and review").click()
    await expect(exchange.get_by_role("alert")).to_contain_text("can't be reached")
    await visitor.button("Save and review").click()
    when = exchange.get_by_role("definition").filter(has_text="(America/Mexico_City").first
    assert (await when.bounding_box())["width"] > 250
    await visitor.look("meeting")
    await visitor.button("Approve").click()
    await expect(exchange.locator(".pill")).to_have_text("Done")
    await visitor.go("Calendar")
    await visitor.main.get_by_label("From").fill(day)
    await expect(visitor.main.get_by_role("listitem")).to_contain_text(["Bring the numbers."])
    await expect(visitor.main.get_by_role("listitem")).to_contain_text("Teams")
    await visitor.look("calendar")


async def test_a_card_outlives_its_conversation_without_a_link_to_it(visit, model):
    visitor = await visit()
    await visitor.ask(mail(model))
    await visitor.button("Delete conversation").click()
    await visitor.button("Delete it for good").click()
    await expect(visitor.page.get_by_role("heading", level=1)).to_contain_text("Hello")
    await visitor.go("Approvals 1")
    await expect(visitor.button("Approve")).to_be_visible()
    await expect(visitor.main.get_by_role("link")).to_have_count(0)


async def test_a_decision_from_chat_names_its_effect_and_takes_a_reason(visit, model):
    employee = await visit("itzel.montiel@example.com")
    exchange = await employee.ask(leave(model, 20))
    await employee.button("Approve").click()
    await expect(exchange).to_contain_text("It is not approved until")
    number = (await employee.get("/api/memory"))[-1]["text"]

    async def asked(text):
        model.says("supervisor", plan(task("leave", text, writes=["decide_leave"])))
        model.says("leave", call("decide_leave", request=number, decision="reject"))
        return await boss.ask(text)

    boss = await visit("hr@example.com")
    first = await asked(f"Reject request {number}")
    await boss.button("Decide later").click()
    await expect(first.locator(".pill")).to_have_text("Discarded")
    second = await asked(f"Please reject request {number}")
    await second.get_by_label("Reason").fill("Too many are away.")
    await boss.button("Reject the leave").click()
    await expect(second.locator(".pill")).to_have_text("Done")
    await employee.go("Notifications")
    await expect(employee.main.get_by_role("article").first).to_contain_text("Too many are away.")
