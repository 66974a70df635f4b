import pytest
from playwright.async_api import expect

pytestmark = pytest.mark.asyncio(loop_scope="package")


async def test_memories_are_added_and_erased(visit):
    visitor = await visit(path="/#/memory")
    box = visitor.page.get_by_label("A standing preference")
    for preference in ("Mornings only", "Sign as Eli"):
        await box.fill(preference)
        await box.press("Enter")
        await expect(box).to_be_empty()
    await expect(visitor.main.get_by_role("listitem")).to_contain_text(["Mails are signed “Eli”.", "has no rule"])
    await visitor.button("Erase: Mornings only").click()
    await expect(visitor.main.get_by_role("listitem")).to_have_count(1)
    assert [memory["text"] for memory in await visitor.get("/api/memory")] == ["Sign as Eli"]
    await visitor.button("Erase everything").click()
    await visitor.button("Erase it all for good").click()
    await expect(visitor.main).to_contain_text("Nothing is remembered.")


async def test_an_opened_mail_is_no_longer_unread(visit):
    visitor = await visit("finance@example.com", "/#/mail")
    mail = visitor.main.get_by_role("listitem").filter(has_text="Anticipo para la feria")
    await mail.get_by_role("img", name="Unread").click()
    await expect(mail.get_by_role("img")).to_have_count(0)
    assert not (await visitor.get("/api/inbox"))[0]["unread"]


async def test_old_conversations_are_paged_and_searched(visit, site):
    visitor = await visit()
    await site.server.resources.pool.execute(
        """INSERT INTO conserje.conversations
           SELECT 'old-' || n, id, CASE n WHEN 105 THEN 'La NÓMINA de enero' ELSE 'Topic ' || n END, '{}',
                  now() - n * interval '1 day'
           FROM generate_series(1, 105) n, conserje.people WHERE email = $1""",
        visitor.email,
    )
    await visitor.page.reload()
    listed = visitor.page.locator(".history a")
    await expect(listed).to_have_count(100)
    await visitor.button("Show older ones").click()
    await expect(listed).to_have_count(105)
    await visitor.page.get_by_role("searchbox").fill("enero nomina")
    await expect(listed).to_have_text(["La NÓMINA de enero"])
    await expect(visitor.page.get_by_label("Switch user")).to_contain_text("Itzel Montiel")
