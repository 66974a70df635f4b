from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.async_api import expect

from plugins.office.mail import MailAction
from tests.page.scripts import HOTEL, citing, mail, meeting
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
    await exchange.get_by_label("Cc").fill("not an address")
    await visitor.button("Save and review").click()
    await expect(exchange.get_by_role("alert")).to_contain_text("not an address")
    await exchange.get_by_label("Cc").fill("hr@example.com, finance@example.com")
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
    await expect(first.get_by_role("alert")).to_contain_text("is rejected")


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


async def test_a_manager_decides_a_leave_request_from_its_notification(visit, model):
    employee, day = await visit("itzel.montiel@example.com"), datetime.now(UTC).date() + timedelta(weeks=20)
    when = f"from {day} to {day + timedelta(days=4)}"
    question = f"Request leave {when}"
    model.says("supervisor", plan(task("leave", question, writes=["request_leave"])))
    model.says("leave", call("request_leave", when=when))
    model.always("documents", call("decline"))
    exchange = await employee.ask(question)
    await employee.button("Approve").click()
    await expect(exchange).to_contain_text("It is not approved until")

    manager = await visit("manager@example.com")
    await manager.go("Notifications 1")
    await manager.button("Approve…").click()
    await manager.button("Approve").click()
    await expect(manager.main.locator(".proposal .pill")).to_have_text("Done")
    await employee.go("Notifications")
    await expect(employee.main.get_by_role("article")).to_contain_text("aprobad")
