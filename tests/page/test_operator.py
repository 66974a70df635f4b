"""The operator's section and the way to a person, on the sample's own policies."""

from contextlib import AsyncExitStack

import pytest
import pytest_asyncio
from playwright.async_api import expect

from app.settings import Settings
from app.wiring.resources import Resources, open_store
from tests.curation.scripts import DOGS, FINANCE, FOURTH, HR, IT, LAPTOP, WELCOME, ticket, unanswered
from tests.page.conftest import _own_settings_only
from tests.page.scripts import SUPPORTED, citing
from tests.page.visitor import PHONE
from tests.support.embedder import BilingualEmbedder
from tests.support.postgres import new_database
from tests.support.server import serving
from tests.support.team import plan, task

pytestmark = pytest.mark.asyncio(loop_scope="package")
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.querySelector(".drop").dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""


@pytest_asyncio.fixture(scope="module", loop_scope="package")
async def site(browser, server_url, tmp_path_factory):
    async with new_database(server_url) as url, open_store(url) as pool, AsyncExitStack() as stack:
        with _own_settings_only():
            settings = Settings(home=tmp_path_factory.mktemp("operator"), database_url=url)
            shared = {"database_url": url, "pool": pool, "stack": stack, "embedder": BilingualEmbedder()}
            site = await stack.enter_async_context(serving(Resources(settings=settings, **shared)))
        yield site


def quoting(model, question, quote):
    model.says("supervisor", plan(task("documents", question))).says("documents", citing(quote))
    model.always("judge", SUPPORTED)
    return question


def link(visitor, name):
    return visitor.main.get_by_role("link", name=name, exact=True)


async def test_three_ask_and_hr_answers_and_a_fourth_gets_the_answer(visit, model):
    askers = [await visit(email) for email in DOGS]
    for asker, question in zip(askers, DOGS.values(), strict=True):
        exchange = await asker.ask(unanswered(model, question))
        await expect(exchange).to_contain_text("sin tu nombre" if "¿" in question else "without your name")
    await expect(askers[0].page.get_by_role("link", name="Manage")).to_have_count(0)
    await askers[0].look("unanswered")

    hr = await visit(HR)
    await expect(hr.main.locator(".suggestions")).to_contain_text("Open a ticket")
    await hr.look("suggestions")
    await hr.go("Manage")
    await expect(hr.main.locator(".gap .tally")).to_have_text(["3 times"])
    await hr.look("operator-gaps")
    await link(hr, "Answer").click()
    await expect(hr.main.get_by_label("Question")).to_have_value(DOGS["employee@example.com"])
    await hr.main.get_by_label("Answer", exact=True).fill(WELCOME)
    await hr.main.get_by_label("Documents that it rests on").select_option("codigo-de-conducta.md")
    await hr.look("operator-answer-form")
    await hr.button("Approve this answer").click()
    await expect(hr.main.get_by_role("article")).to_contain_text("askers told: 3")
    await hr.look("operator-answers")
    await link(hr, "Gaps").click()
    await expect(hr.main).to_contain_text("No question is waiting")

    for asker in askers:
        await asker.go("Notifications")
        await expect(asker.main).to_contain_text(WELCOME)
    fourth = await visit(FINANCE)
    exchange = await fourth.ask(quoting(model, FOURTH, WELCOME))
    await exchange.locator("button.cite").click()
    await expect(fourth.panel).to_contain_text("Approved answer")
    await expect(fourth.panel.locator("mark")).to_have_text(WELCOME)
    await fourth.look("approved-answer")


async def test_a_replaced_policy_stops_giving_its_old_figure(visit, model):
    hr, employee = await visit(HR, "/#/operator/documents"), await visit()
    search = "/api/search?q=límite de hotel por noche en viajes nacionales&top=50"
    assert "130 €" in str([each for each in await employee.get(search) if each["source"] == "gastos.md"])
    row = hr.main.locator(".kept").filter(has_text="gastos.md")
    await row.locator("summary").first.click()
    async with hr.page.expect_file_chooser() as choosing:
        await row.get_by_role("button", name="Replace…").click()
    new = "El límite de hotel en viajes nacionales es de 155 € por noche."
    await (await choosing.value).set_files({"name": "gastos.md", "mimeType": "text/markdown", "buffer": new.encode()})
    await expect(hr.main).to_contain_text("gastos.md is stored")
    await expect(hr.main.locator(".kept")).to_have_count(14)

    exchange = await employee.ask(quoting(model, "¿Cuál es el límite de hotel en viajes nacionales?", new))
    await expect(exchange).to_contain_text("155 €")
    assert "130 €" not in model.shown("documents")[-1].text + str(await employee.get(search))
    await row.locator("summary").first.click()
    await hr.look("operator-documents")


async def test_a_restricted_answer_is_tried_as_its_group_and_hidden_from_others(visit, model):
    hr, secret = await visit(HR, "/#/operator/answers/new"), "The vault opens at nine."
    await hr.main.get_by_label("Question").fill("When does the vault open?")
    await hr.main.get_by_label("Answer", exact=True).fill(secret)
    await hr.main.get_by_label("Finance").check()
    await expect(hr.main.get_by_label("Everyone")).not_to_be_checked()
    await hr.button("Approve this answer").click()
    await expect(hr.main.get_by_role("article").filter(has_text=secret).locator(".pill")).to_have_text(["Finance"])

    await link(hr, "Documents").click()
    await hr.main.get_by_text("Try a question").click()
    await hr.main.get_by_label("Question").fill("When does the vault open?")
    await hr.main.get_by_label("As", exact=True).select_option("finance")
    model.says("documents", citing(secret)).always("judge", SUPPORTED)
    await hr.button("Try it").click()
    await expect(hr.main.locator(".trial .answer")).to_contain_text(secret)
    await hr.look("operator-trial")

    employee = await visit()
    await employee.ask(unanswered(model, "When does the vault open?"))
    assert secret not in model.shown("documents")[-1].text + str(await employee.get("/api/search?q=vault"))
    await employee.page.goto("/#/operator/answers")
    await expect(employee.main.get_by_role("alert")).to_be_visible()
    await expect(employee.page.locator("body")).not_to_contain_text(secret)


async def test_a_broken_laptop_reaches_it_and_the_reply_comes_back(visit, model):
    employee = await visit()
    card = (await employee.ask(ticket(model))).get_by_role("region", name="Send this to IT")
    await expect(card).to_contain_text(LAPTOP)
    await employee.look("ticket")
    await employee.button("Approve").click()
    await expect(card).to_contain_text("Sent to IT")

    it = await visit(IT, "/#/notifications")
    await link(it, "Read and reply").click()
    await expect(it.main.get_by_role("article")).to_contain_text(LAPTOP)
    await it.main.get_by_label("Your reply").fill("Bring it to the second floor.")
    await it.button("Send reply").click()
    await expect(it.main.locator(".response")).to_have_count(1)
    await employee.go("Notifications")
    await expect(employee.main).to_contain_text("Bring it to the second floor.")


async def test_an_unanswered_question_goes_to_hr_whose_reply_becomes_an_answer(visit, model):
    employee = await visit()
    await employee.ask(unanswered(model, "Where are bicycles kept?"))
    await employee.button("Ask HR…").click()
    await employee.button("Edit").click()
    await expect(employee.main.get_by_label("To", exact=True).locator("option")).to_have_text(["HR", "Finance", "IT"])
    await employee.main.get_by_label("Message").fill("Where are bicycles kept at night?")
    await employee.button("Save and review").click()
    await expect(employee.button("Approve")).to_be_visible()
    await employee.page.reload()
    await employee.button("Approve").click()
    await expect(employee.main).to_contain_text("Sent to HR")

    hr = await visit(HR, "/#/escalations")
    await hr.main.get_by_label("Your reply").fill("In the basement.")
    await hr.button("Send reply").click()
    await link(hr, "Make this an approved answer").click()
    await expect(hr.main.get_by_label("Answer", exact=True)).to_have_value("In the basement.")
    await expect(hr.main.get_by_label("Question")).to_have_value("Where are bicycles kept at night?")


async def test_usage_and_the_switch_and_every_tab_on_a_phone_in_spanish(visit, model):
    hr = await visit(HR)
    await hr.ask(unanswered(model, "Is there a piano?"))
    await hr.page.goto("/#/operator/usage")
    total = (await hr.get("/api/usage"))["total"]
    await expect(hr.main.get_by_role("region", name="Questions").locator(".figure")).to_have_text(
        str(total["questions"])
    )
    await hr.look("operator-usage")
    for label, enabled, state in (("Stop all writes", False, "stopped"), ("Allow writes again", True, "allowed")):
        await hr.button(label).click()
        await expect(hr.main).to_contain_text(f"Writes are {state}")
        assert (await hr.get("/api/writes"))["enabled"] is enabled

    phone = await visit(HR, "/#/operator", locale="es-ES", color_scheme="dark", **PHONE)
    for tab, part in {
        "Lagunas": ".gap",
        "Respuestas": "a.button",
        "Documentos": ".kept",
        "Uso": ".tile",
    }.items():
        await link(phone, tab).click()
        await expect(phone.main.get_by_role("heading", level=1)).to_contain_text(tab)
        await expect(phone.main.locator(part).first).to_be_visible()
        await phone.look(f"operator-phone-{tab[:3]}")


async def test_dropped_files_need_readers_and_each_says_how_it_ended(visit):
    """It comes last, because a new document removes the sample's."""
    hr = await visit(HR, "/#/operator/documents")
    await expect(hr.main.locator(".drop")).to_be_visible()
    await hr.page.evaluate(DROP, ["<b>parking #1.md", "Parking is free."])
    await expect(hr.main.get_by_role("alert")).to_contain_text("choose who may read")
    await hr.main.get_by_label("HR", exact=True).first.check()
    await hr.page.evaluate(DROP, ["broken.pdf", "%PDF-broken"])
    await hr.page.evaluate(DROP, ["<b>parking #1.md", "Parking is free."])
    await expect(hr.main.get_by_role("alert")).to_contain_text("broken.pdf: ")
    row = hr.main.locator(".kept").filter(has_text="<b>parking #1.md")
    await expect(row.locator(".pill")).to_have_text(["HR"])
    await hr.look("operator-uploads")

    await row.locator("summary").first.click()
    await row.get_by_label("Everyone").check()
    await hr.button("Save readers").click()
    await expect(row.locator(".pill")).to_have_text(["Everyone"])
    await row.locator("summary").first.click()
    await hr.button("Remove").click()
    await hr.button("Remove it for good").click()
    await expect(hr.main).to_contain_text("No documents here")
