import io
import re

import pytest
from openpyxl import load_workbook
from playwright.async_api import expect

from tests.page.scripts import DOCUMENTS, HOTEL, MARKUP, SUPPORTED, citing, hotels, spend
from tests.page.visitor import PHONE
from tests.support.team import plan, task

pytestmark = pytest.mark.asyncio(loop_scope="package")


async def test_a_citation_opens_its_source_at_the_quote(visit, model):
    visitor = await visit()
    exchange = await visitor.ask(hotels(model))
    await expect(exchange.locator(".answer")).to_contain_text(HOTEL)
    await expect(exchange.get_by_role("img", name="Verified")).to_be_visible()
    await visitor.button("Source 1: travel.md").click()
    await expect(visitor.panel.locator("mark")).to_have_text(HOTEL)
    await expect(visitor.panel.locator("mark")).to_be_in_viewport()
    await expect(visitor.panel).to_contain_text("The minibar is not refunded.")
    assert await visitor.download(visitor.button("Download the original")) == (
        "travel.md",
        DOCUMENTS["travel.md"].encode(),
    )
    await visitor.page.keyboard.press("Escape")
    await expect(visitor.button("Source 1: travel.md")).to_be_focused()


async def test_a_sums_working_opens_under_its_sentence(visit, model):
    visitor = await visit()
    model.says("judge", SUPPORTED)
    exchange = await visitor.ask(hotels(model, citing(HOTEL, "Double that is €{2 * 120}.")))
    await expect(exchange.locator(".answer")).to_contain_text("Double that is €240.")
    await expect(exchange.get_by_text("2 × €120 = €240")).to_be_hidden()
    await exchange.get_by_text("How it was worked out").click()
    await expect(exchange.get_by_text("2 × €120 = €240")).to_be_visible()


async def test_a_link_to_a_citation_works_for_its_owner_alone(visit, model):
    owner = await visit()
    answer = await owner.page.request.post("/api/ask", data={"text": hotels(model)})
    link = f"/#/runs/{(await answer.json())['run_id']}/citations/1"
    await owner.page.goto(link)
    await expect(owner.panel.locator("mark")).to_have_text(HOTEL)
    stranger = await visit("finance@example.com", link)
    await expect(stranger.main.get_by_role("alert")).to_contain_text("no longer exists, or it is not yours")


async def test_markup_in_a_document_or_a_question_stays_text(visit, model):
    visitor, question = await visit(), "Where are <b>parking permits</b>?"
    model.says("supervisor", plan(task("documents", "parking permits"))).says("documents", citing(MARKUP))
    exchange = await visitor.ask(question)
    await expect(exchange.locator(".answer")).to_contain_text(MARKUP)
    await expect(exchange.locator(".answer").get_by_role("button")).to_have_count(1)
    await expect(exchange.get_by_role("link")).to_have_attribute("href", "https://intranet.example/parking")
    await visitor.button("Source 1: <i>parking.txt").click()
    await expect(visitor.panel.locator(".document mark")).to_have_text(MARKUP)
    await visitor.button("How this was answered").click()
    await expect(visitor.panel).to_contain_text("<script>")
    await expect(visitor.page.locator("body :is(script, b, i, img:not([src$='icon.svg']))")).to_have_count(0)
    assert not await visitor.page.evaluate("window.ran")
    assert not [url for url in visitor.requested if "pixel" in url]


async def test_a_models_inference_is_marked_and_its_link_is_text(visit, model):
    visitor, guess = await visit(), "Hotels can probably be booked at https://offers.example/hotels today."
    model.always("judge", SUPPORTED)
    exchange = await visitor.ask(hotels(model, citing(HOTEL, guess, "inferred")))
    await expect(exchange).to_contain_text(guess)
    await expect(exchange.get_by_text("Inferred, not verified")).to_have_count(1)
    await expect(exchange.get_by_role("img", name="Verified")).to_have_count(0)
    await expect(exchange.get_by_role("link")).to_have_count(0)


async def test_a_breakdown_has_bars_to_scale_its_query_and_downloads(visit, model):
    visitor = await visit()
    exchange = await visitor.ask(spend(model))
    name, workbook = await visitor.download(visitor.button("Download as Excel"))
    sheet = load_workbook(io.BytesIO(workbook)).active
    headings, *rows = sheet.values
    assert (headings, sheet["B2"].number_format) == (("Category", "Spend (EUR)"), '#,##0.00 "€"')
    widths = await exchange.locator(".bar").evaluate_all("bars => bars.map(bar => bar.getBoundingClientRect().width)")
    amounts = [amount for _, amount in rows]
    assert re.fullmatch(r"Spend, by category, .*20\d\d\.xlsx", name) and len(rows) > 2
    assert [width / max(widths) for width in widths] == pytest.approx([a / max(amounts) for a in amounts], abs=0.02)
    await visitor.button("Source 1: expenses").click()
    await expect(visitor.panel.locator("pre")).to_contain_text("SELECT")

    monthly = await visitor.ask(spend(model, by="month"))
    await expect(monthly.locator(".chart .column")).to_have_count(12)


async def test_the_trace_is_plain_sentences_and_then_a_timeline_of_every_entry(visit, model):
    visitor = await visit()
    await visitor.ask(hotels(model))
    async with visitor.page.expect_response("**/api/runs/*") as loading:
        await visitor.button("How this was answered").click()
    entries = (await (await loading.value).json())["entries"]
    await expect(visitor.panel.get_by_role("listitem")).to_contain_text(
        ["I passed it to: Documents.", "I read passages of travel.md", "One statement was checked against its source."]
    )
    await visitor.panel.get_by_text("Technical records").click()
    steps = visitor.panel.locator(".timeline > li")
    await expect(steps).to_have_count(len(entries))
    finding = steps.filter(has_text="Finding Documents")
    await finding.locator("summary").click()
    await finding.get_by_role("button").last.click()
    await expect(visitor.panel.locator("summary:focus")).to_contain_text("Evidence")


async def test_a_rating_is_stored_with_its_comment(visit, model, site):
    visitor = await visit()
    await visitor.ask(hotels(model))
    await visitor.button("Not helpful").click()
    await visitor.page.get_by_label("What was wrong?").fill("It is out of date.")
    await visitor.page.get_by_role("article").get_by_role("button", name="Send", exact=True).click()
    await expect(visitor.main).to_contain_text("Thank you")
    await visitor.page.reload()
    await expect(visitor.button("Not helpful")).to_have_attribute("aria-pressed", "true")
    await visitor.button("Not helpful").click()
    await expect(visitor.page.get_by_label("What was wrong?")).to_have_value("It is out of date.")
    await visitor.button("Cancel").click()
    stored = "SELECT rating FROM conserje.runs WHERE comment = 'It is out of date.'"
    assert await site.server.resources.pool.fetchval(stored) == -1


async def test_a_documents_row_is_a_table_and_back_closes_its_panel_on_a_phone(visit, model):
    visitor, row = await visit(locale="es", **PHONE), "Town: Oslo | Taxi fare: 55 €"
    model.says("supervisor", plan(task("documents", "Taxi fare in Oslo"))).says("documents", citing(row))
    exchange = await visitor.ask("¿Cuál es el límite del taxi en Oslo?")
    await expect(exchange.get_by_role("table").first).to_contain_text("Oslo55 €")
    await expect(exchange).not_to_contain_text("|")
    await visitor.look("row")
    citation, address = visitor.button("Fuente 1: limits.md"), visitor.page.url
    assert (await citation.bounding_box())["height"] >= 32
    await citation.tap()
    await expect(visitor.panel.get_by_role("row")).to_have_count(4)
    await expect(visitor.panel.locator("mark")).to_have_text(["Oslo", "55 €"])
    await visitor.look("source")
    await visitor.page.go_back()
    await expect(visitor.panel).to_be_hidden()
    assert visitor.page.url == address
    await visitor.button("Cómo se ha respondido").tap()
    await expect(visitor.panel).to_contain_text("He buscado en los documentos")
    await visitor.look("story")
    await visitor.button("Cerrar").tap()
    await visitor.page.wait_for_function("() => !history.state")
