import httpx2
import pytest
from playwright.async_api import expect

from tests.page.scripts import HOTEL, citing, held, hotels, mail, spend
from tests.page.visitor import PHONE, WIDER_THAN_ITS_BOX
from tests.support.team import call, plan, task

pytestmark = pytest.mark.asyncio(loop_scope="package")


async def test_a_reload_mid_run_shows_its_progress_and_then_its_answer(visit, model):
    visitor, (reply, release) = await visit(), held(citing(HOTEL))
    tasks = task("documents", "How much are hotels refunded a night?"), task("data", "Spend last year")
    model.says("supervisor", plan(*tasks)).says("documents", reply)
    model.says("data", call("metric", metrics=["spend"], periods=["last year"]))
    await visitor.send("Hotels, and spend last year?")
    progress = visitor.page.get_by_role("list", name="Progress").get_by_role("listitem")
    await expect(progress.filter(has_text="Documents")).to_contain_text("Thinking")
    await visitor.page.reload()
    await expect(progress.filter(has_text="Data")).to_contain_text("Done")
    await expect(progress.filter(has_text="Documents")).to_contain_text("Thinking")
    release.set()
    await expect(visitor.page.get_by_role("article")).to_contain_text(HOTEL)
    await expect(visitor.button("Send")).to_be_visible()


async def test_a_run_can_be_stopped_and_asked_again(visit, model):
    visitor, (reply, _) = await visit(), held(citing(HOTEL))
    await visitor.send(hotels(model, reply))
    await expect(visitor.page.get_by_role("listitem").filter(has_text="Documents")).to_contain_text("Thinking")
    await visitor.button("Stop").click()
    await expect(visitor.main).to_contain_text("You stopped this answer.")
    await visitor.page.reload()
    hotels(model)
    await visitor.button("Ask again").click()
    await expect(visitor.page.get_by_role("article").last).to_contain_text(HOTEL)


async def test_a_lost_reply_keeps_the_question_and_resending_does_not_ask_twice(visit, model):
    visitor, question = await visit(), hotels(model)

    async def lose_the_reply(route):
        await route.fetch()
        await route.abort()

    await visitor.page.route("**/api/jobs", lose_the_reply, times=1)
    await visitor.page.route("**/events", lambda route: route.fulfill(status=503), times=1)
    await visitor.send(question)
    await expect(visitor.page.get_by_role("alert")).to_contain_text("can't be reached")
    await expect(visitor.box).to_have_value(question)
    await visitor.box.press("Enter")
    await expect(visitor.page.get_by_role("article")).to_contain_text(HOTEL)
    assert len(await visitor.get("/api/conversations")) == 1


async def test_refusals_and_failures_say_why_and_lose_nothing(visit, model):
    visitor = await visit()
    await visitor.send("long " * 2000)
    await expect(visitor.page.get_by_role("alert")).to_contain_text("8,000")
    await visitor.page.reload()
    await expect(visitor.box).to_have_value("long " * 2000)
    model.says("supervisor", httpx2.Response(401, json={"error": {"message": "no"}}))
    await visitor.send("Anything")
    await expect(visitor.page.get_by_role("article").get_by_role("alert")).to_contain_text("Tell your IT team")
    await expect(visitor.main).not_to_contain_text("CONSERJE_")
    await expect(visitor.button("Try again")).to_be_visible()

    operator = await visit("hr@example.com", locale="es")
    model.says("supervisor", httpx2.Response(401, json={"error": {"message": "no"}}))
    await operator.send("Cualquier cosa")
    await expect(operator.main.get_by_role("alert")).to_contain_text("Avisa a tu equipo de informática.")
    await operator.main.get_by_text("Para quien administra Conserje").click()
    await expect(operator.main.get_by_text("CONSERJE_MODEL")).to_be_visible()


async def test_conversations_are_listed_reopened_and_deleted_and_belong_to_one_user(visit, model):
    hotels(model)
    visitor, question = await visit("employee@example.com"), "A question about hotels"
    await visitor.ask(question)
    await visitor.page.get_by_label("Switch user").select_option("finance@example.com")
    await expect(visitor.page.get_by_role("heading", level=1)).to_contain_text("Félix")
    await expect(visitor.page.get_by_text("Your conversations will appear here.")).to_be_visible()
    await visitor.page.get_by_label("Switch user").select_option("employee@example.com")
    await expect(visitor.page.get_by_role("heading", level=1)).to_contain_text("Elena")
    await visitor.go(question)
    await expect(visitor.main).to_contain_text(HOTEL)
    await visitor.button("Delete conversation").click()
    await visitor.button("Delete it for good").click()
    await expect(visitor.page.get_by_role("link", name=question)).to_have_count(0)


async def test_the_keyboard_alone_asks_and_approves(visit, model):
    visitor = await visit()
    await expect(visitor.box).to_be_focused()
    await visitor.page.keyboard.type(mail(model) + "\n")
    await expect(visitor.page.locator("[aria-live]")).to_contain_text("The report is ready.")
    for _ in range(12):
        if await visitor.page.evaluate("document.activeElement.textContent") != "Approve":
            await visitor.page.keyboard.press("Shift+Tab")
    await visitor.page.keyboard.press("Enter")
    await expect(visitor.page.locator("[aria-live]")).to_contain_text("Sent “Report”")
    await expect(visitor.page.get_by_role("region", name="Send this mail")).to_be_focused()


async def test_a_phone_in_spanish_fits_everything_and_can_change_language(visit, model):
    visitor = await visit(locale="es-MX", **PHONE)
    await visitor.ask(spend(model))
    await visitor.ask(mail(model))
    await expect(visitor.button("Aprobar")).to_be_visible()
    assert not await visitor.page.locator("html, .scroller, .card, .grid").evaluate_all(WIDER_THAN_ITS_BOX)
    await visitor.send("largo " * 2000)
    await expect(visitor.page.get_by_role("alert")).to_contain_text("Es demasiado largo: el límite")
    await visitor.button("Menú").tap()
    await visitor.page.get_by_label("Idioma").select_option("en")
    await visitor.go("Approvals")
    await expect(visitor.page.get_by_role("navigation")).to_be_hidden()
    await visitor.page.reload()
    await expect(visitor.button("Approve")).to_be_visible()
    await expect(visitor.page.locator("html")).to_have_attribute("lang", "en")


async def test_a_double_click_a_suggestion_and_an_early_enter_lose_nothing(visit, model):
    visitor, (reply, release) = await visit(), held(citing(HOTEL))
    hotels(model)
    await visitor.box.fill("Half a thought")
    await visitor.page.get_by_role("button", name="work from home").click()
    await expect(visitor.page.get_by_role("article")).to_contain_text(HOTEL)
    await expect(visitor.box).to_have_value("Half a thought")

    hotels(model, reply)
    await visitor.button("Send").click()
    await visitor.button("Stop").dispatch_event("click", {"detail": 2})
    await visitor.box.fill("And trains?")
    await visitor.box.press("Enter")
    await expect(visitor.main).to_contain_text("Still answering.")
    release.set()
    await expect(visitor.page.get_by_role("article").nth(1)).to_contain_text(HOTEL)
    await expect(visitor.main).not_to_contain_text("Still answering.")
    await expect(visitor.box).to_have_value("And trains?")
