"""Two people's whole exchange, on phones, in each language."""

import pytest
from playwright.async_api import expect

from tests.page.scripts import HOTEL, hotels, leave
from tests.page.visitor import PHONE
from tests.support.team import call, plan, task

pytestmark = [
    pytest.mark.asyncio(loop_scope="package"),
    pytest.mark.parametrize("language", ["en", "es"]),
]


@pytest.fixture
def say(language):
    return lambda english, spanish: spanish if language == "es" else english


def does(model, text, tool, **draft):
    model.says("supervisor", plan(task("actions", text, writes=[tool]))).says("actions", call(tool, **draft))
    return text


async def test_a_series_is_booked_and_a_guest_declines_one_occurrence(visit, model, language, say):
    guest, host = [await visit(locale=language, **PHONE) for _ in range(2)]
    day, subject = say("Tuesday", "martes"), say("Pipeline review", "Repaso de ofertas")
    text = say("Book a meeting with {} every Tuesday at 4", "Convoca una reunión con {} todos los martes a las 4")
    draft = {"attendees": [guest.email], "day": day, "time": "4", "subject": subject, "recurrence": {"every": "week"}}
    exchange = await host.ask(does(model, text.format(guest.email), "create_event", **draft))
    await expect(exchange).to_contain_text(
        say("Every week on Tuesday, with no end", "Cada semana, el martes, sin fecha")
    )
    await host.button(say("Edit", "Editar")).tap()
    await host.main.get_by_label(say("Or number of times", "O número de veces")).fill("3")
    await host.look(f"series-1-{language}")
    await host.button(say("Save and review", "Guardar y revisar")).tap()
    await expect(exchange).to_contain_text(say("(3 in all)", "(3 en total)"))
    await host.look(f"series-2-{language}")
    await host.button(say("Approve", "Aprobar")).tap()
    await expect(exchange.locator(".pill")).to_have_text(say("Done", "Hecho"))

    text = say("Decline the next pipeline review", "Rechaza el próximo repaso de ofertas")
    exchange = await guest.ask(does(model, text, "respond_event", about=subject, next=True, response="accept"))
    await guest.button(say("Edit", "Editar")).tap()
    await guest.main.get_by_label(say("Your answer", "Tu respuesta")).select_option("decline")
    await guest.main.get_by_label(say("Comment", "Comentario")).fill(comment := say("I am away.", "Estoy de viaje."))
    await guest.look(f"series-3-{language}")
    await guest.button(say("Save and review", "Guardar y revisar")).tap()
    await expect(exchange).to_contain_text(say("Only this occurrence", "Solo esta repetición"))
    await guest.look(f"series-4-{language}")
    await guest.button(say("Decline the invitation", "Rechazar la invitación")).tap()
    await expect(exchange.locator(".pill")).to_have_text(say("Done", "Hecho"))
    for visitor, left in ((host, 3), (guest, 2)):
        await visitor.go(say("Calendar", "Calendario"))
        await expect(visitor.main.get_by_role("heading", name=subject)).to_have_count(left)
    await guest.look(f"series-5-{language}")
    await host.go(say("Notifications", "Avisos"))
    await expect(host.main.get_by_role("article").first).to_contain_text(comment)
    await host.look(f"series-6-{language}")


async def test_an_automatic_reply_and_a_draft_with_a_blind_copy_are_edited_and_done(visit, model, language, say):
    employee = await visit(locale=language, **PHONE)
    text, day = say(
        ("Set my automatic reply for tomorrow", "tomorrow"), ("Pon mi respuesta automática mañana", "mañana")
    )
    exchange = await employee.ask(does(model, text, "set_auto_reply", first_day=day))
    await employee.button(say("Edit", "Editar")).tap()
    await employee.main.get_by_label(say("Also to people outside", "También a gente de fuera")).check()
    await employee.look(f"away-1-{language}")
    await employee.button(say("Save and review", "Guardar y revisar")).tap()
    await expect(exchange).to_contain_text(say("anyone outside", "y de fuera"))
    await employee.look(f"away-2-{language}")
    await employee.button(say("Approve", "Aprobar")).tap()
    await expect(exchange.locator(".pill")).to_have_text(say("Done", "Hecho"))

    text = say(
        "Save a draft for Rosa, with a blind copy to Itzel", "Guarda un borrador para Rosa, con copia oculta a Itzel"
    )
    exchange = await employee.ask(does(model, text, "save_draft", to=["Rosa"], bcc=["Itzel"], body="Hola"))
    await employee.button(say("Save the draft", "Guardar el borrador")).tap()
    await expect(exchange.locator(".pill")).to_have_text(say("Done", "Hecho"))
    await employee.page.goto("/#/mail/drafts")
    await employee.main.locator("summary").tap()
    await expect(employee.main.get_by_role("definition").last).to_have_text("itzel.montiel@example.com")
    await employee.look(f"away-3-{language}")


async def test_a_manager_rejects_leave_with_a_reason_in_two_presses(visit, model, language, say):
    employee = await visit("itzel.montiel@example.com", locale=language, **PHONE)
    words = say("Request leave from {} to {}", "Pide mis vacaciones del {} al {}")
    exchange = await employee.ask(leave(model, say(24, 28), words))
    await employee.button(say("Approve", "Aprobar")).scroll_into_view_if_needed()
    await employee.look(f"leave-1-{language}")
    await employee.button(say("Approve", "Aprobar")).tap()
    await expect(exchange.locator(".pill")).to_have_text(say("Done", "Hecho"))
    number = (await employee.get("/api/memory"))[-1]["text"]

    manager = await visit("manager@example.com", locale=language, **PHONE)
    await manager.go(say("Approvals", "Aprobaciones"))
    request = manager.main.get_by_role("region", name="Itzel Montiel").filter(
        has=manager.page.get_by_text(number, exact=True)
    )
    reject, reason = (
        say("Reject the leave", "Rechazar las vacaciones"),
        say("We close the quarter.", "Cerramos el trimestre."),
    )
    await request.scroll_into_view_if_needed()
    await manager.look(f"leave-2-{language}")
    await request.get_by_role("button", name=f"{reject}…").tap()
    await manager.page.keyboard.insert_text(reason)
    await manager.look(f"leave-3-{language}")
    await manager.button(reject).tap()
    await expect(manager.main.locator('[data-state="done"]')).to_contain_text(say("rejected", "rechazada"))
    await manager.look(f"leave-4-{language}")
    await manager.go(say("Notifications", "Avisos"))
    latest = manager.main.get_by_role("article").first
    await expect(latest).to_contain_text(say("This no longer awaits you.", "Ya no está pendiente de ti."))
    await expect(latest.get_by_role("button")).to_have_count(0)
    assert await manager.get("/api/conversations") == []

    await employee.go(say("Notifications", "Avisos"))
    news = employee.main.get_by_role("article").first
    await expect(news).to_contain_text(say("rejected", "rechazada"))
    await expect(news).to_contain_text(reason)
    await employee.look(f"leave-5-{language}")


async def test_a_dispute_is_a_thread_with_hr(visit, model, language, say):
    async def write(visitor, text, button=None):
        await visitor.main.get_by_label(say("Your reply", "Tu respuesta")).fill(text)
        await visitor.button(button or say("Send reply", "Enviar respuesta")).tap()
        await expect(visitor.main.locator(".response").last).to_contain_text(text)

    async def dispute(note):
        await employee.button(say("Dispute this answer", "Reclamar esta respuesta")).tap()
        await employee.page.keyboard.insert_text(note)
        await employee.look(f"dispute-1-{language}")
        await employee.button(say("Send to a person", "Enviar a una persona")).tap()
        await expect(employee.main).to_contain_text(say("Sent to HR.", "Enviado a Recursos Humanos."))

    employee = await visit(locale=language, **PHONE)
    hotels(model)
    await employee.ask(say("How much are hotels refunded a night?", "¿Cuánto se paga por una noche de hotel?"))
    said = say(
        ["I was told 150 €.", "By my manager.", "It is 120 €.", "In London too?", "There it is 220 €."],
        ["Me dijeron 150 €.", "Fue mi jefa.", "Son 120 €.", "¿También en Londres?", "Allí son 220 €."],
    )
    await dispute(said[0])
    await dispute(said[1])

    hr, escalations = await visit("hr@example.com", locale=language, **PHONE), say("Escalations", "Derivaciones")
    await hr.go(f"{escalations} 1")
    await expect(hr.main.get_by_role("definition").last).to_contain_text(HOTEL)
    await hr.look(f"dispute-2-{language}")
    await write(hr, said[2])
    await expect(hr.page.locator('a[href="#/escalations"] .count')).to_be_empty()

    await employee.go(say("Notifications", "Avisos"))
    await expect(employee.main).to_contain_text(say("Rosa Quintana replied", "Rosa Quintana ha respondido"))
    await employee.look(f"dispute-3-{language}")
    await employee.main.get_by_role("link").tap()
    await write(employee, said[3])
    await employee.look(f"dispute-4-{language}")

    await hr.page.reload()
    await expect(hr.page.locator('a[href="#/escalations"] .count')).to_have_text("1")
    await write(hr, said[4], say("Send and mark as dealt with", "Enviar y dar por resuelta"))
    await hr.main.get_by_role("link", name=say("Closed", "Cerradas")).tap()
    await expect(hr.main.locator("[aria-current]")).to_have_text(say("Closed", "Cerradas"))
    await expect(hr.main.get_by_role("article").first.locator(".response p")).to_have_text(said)
    await hr.look(f"dispute-5-{language}")
