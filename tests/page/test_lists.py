import pytest
from playwright.async_api import expect

from tests.page.scripts import HOTEL, hotels

pytestmark = pytest.mark.asyncio(loop_scope="package")


async def test_a_dispute_reaches_a_person_whose_reply_comes_back(visit, model):
    employee = await visit()
    await employee.ask(hotels(model))
    await employee.button("Dispute this answer").click()
    await employee.page.get_by_label("What should a person look at?").fill("I was told 150 €.")
    await employee.button("Send to a person").click()
    await expect(employee.main).to_contain_text("Sent to hr.")

    hr = await visit("hr@example.com")
    await hr.go("Escalations 1")
    await expect(hr.main.get_by_role("definition")).to_contain_text(["hotels", HOTEL, "I was told 150 €."])
    await hr.page.get_by_label("Your reply").fill("It is 120 €.")
    await hr.button("Send reply").click()
    await expect(hr.main.locator(".response")).to_contain_text("It is 120 €.")
    await hr.button("Mark as dealt with").click()
    await expect(hr.main.locator(".pill")).to_have_text("Closed")

    await employee.go("Notifications")
    await expect(employee.main).to_contain_text("It is 120 €.")


async def test_memories_are_added_and_erased(visit):
    visitor = await visit(path="/#/memory")
    box = visitor.page.get_by_label("A standing preference")
    for preference in ("Mornings only", "Sign as Eli"):
        await box.fill(preference)
        await box.press("Enter")
        await expect(box).to_be_empty()
    await visitor.button("Erase: Mornings only").click()
    await expect(visitor.main.get_by_role("listitem")).to_have_count(1)
    assert [memory["text"] for memory in await visitor.get("/api/memory")] == ["Sign as Eli"]
    await visitor.button("Erase everything").click()
    await visitor.button("Erase it all for good").click()
    await expect(visitor.main).to_contain_text("Nothing is remembered.")
