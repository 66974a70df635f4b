"""Reading, and exporting."""

import email
import email.policy

import icalendar
import pytest

from app.wiring.plugins import BUILT_IN
from plugins.base import Foreign, Nothing, Seen
from plugins.office.export import as_eml, as_ics
from plugins.office.records import MailQuery
from tests.office.clerk import ELENA, FELIX, MADRID, MARTA, NOW, madrid
from tests.support.jobs import job


async def test_a_colleague_is_found_or_not_guessed(clerk):
    assert MARTA in (await clerk.ask("find_person", "Who is my manager?")).findings[0].statement
    assert len((await clerk.ask("find_person", "busca a lucia")).findings) == 3
    for text in ("Who is Marta Smith?", "Who is Félix's manager?"):
        assert isinstance(await clerk.ask("find_person", text), Nothing)


async def test_mail_is_quoted_and_a_strong_model_gets_to_read_it(clerk):
    async def read(text, **fields):
        return [evidence.ref for evidence in (await clerk.ask("read_mail", text, **fields)).evidence if evidence.ref]

    assert await read("Summarise today's mail") == ["sample-1", "sample-2", "sample-3"]
    assert await read("léeme el último correo de mi jefa") == ["sample-3"]
    assert await read("Busca el mensaje sobre la encuesta") == ["sample-4"]
    assert await read("Any mail from Gonzalo?") == []
    assert isinstance(await clerk.ask("read_mail", "anything new?", profile="large"), Seen)


async def test_the_agenda_lists_and_a_follow_up_can_point_at_a_row(clerk):
    [week] = (await clerk.ask("agenda", "¿Qué reuniones tengo esta semana?")).findings
    assert [row[1] for row in week.table.rows] == [
        "Reunión semanal de Ventas",
        "Seguimiento con Marta",
        "Cuentas de México",
    ]
    assert (await clerk.propose("cancel_event", "cancela la segunda")).subject == "Seguimiento con Marta"
    assert "nothing" in (await clerk.ask("agenda", "What do I have on Saturday?")).findings[0].statement


@pytest.mark.parametrize("tool", ["agenda", "read_mail"])
@pytest.mark.parametrize("text", ["What's for lunch today?", "¿Va a llover hoy?"])
async def test_a_question_that_only_names_a_day_is_handed_on(clerk, tool, text):
    assert isinstance(await clerk.ask(tool, text), Foreign)


async def test_free_time_is_shown_in_each_zone_and_says_whom_it_leaves_out(clerk):
    [free] = (await clerk.ask("free_slots", "When are Itzel and bob@example.org free on Monday?")).findings
    assert free.table.rows == (("Mon 29 Mar 2027, 17:00–18:00", "Mon 29 Mar 2027, 09:00–10:00"),)
    assert "cannot see the calendar of bob@example.org" in free.statement
    assert "Gonzalo" in (await clerk.ask("free_slots", "Is Gonzalo free tomorrow?")).text


async def test_exports_read_back_and_text_stays_text(local_office):
    [message] = await local_office.messages(ELENA, MailQuery(senders=(FELIX,)))
    hostile = "Año\r\nBcc: x@example.org"
    mail = email.message_from_bytes(
        as_eml(message.model_copy(update={"subject": hostile})), policy=email.policy.default
    )
    assert (mail["From"], mail["Bcc"], mail.get_content().strip()) == (f"Félix Aranda <{FELIX}>", None, message.body)
    [event] = await local_office.events(ELENA, madrid("2027-03-25"), madrid("2027-03-26"))
    exported = as_ics([event.model_copy(update={"subject": "A;b\nATTENDEE:x"})], MADRID, NOW)
    [entry] = icalendar.Calendar.from_ical(exported).walk("VEVENT")
    assert (entry["summary"], entry.decoded("dtstart")) == ("A;b\nATTENDEE:x", event.start)
    assert entry["attendee"] == "mailto:itzel.montiel@example.com"


async def test_a_weak_model_is_asked_only_when_there_is_a_choice(clerk):
    async def begin(text, **fields):
        async def call(name, draft):
            return Nothing(reason=name)

        return await clerk.plugin.begin(job(text, **fields), call)

    unsure = {"likely": ("create_event", "send_mail", "agenda"), "writes": ("create_event", "send_mail")}
    for text in ("Email Rosa that Monday suits me", "and tell my manager"):
        assert (await begin(text, **unsure)).reason == "send_mail"
    changes = ("create_event", "move_event", "cancel_event")
    assert (await begin("The demo: no, please move it to 5", likely=changes, writes=changes)).reason == "move_event"
    assert (await begin("Book a call about the office move", likely=changes, writes=changes)).offers
    assert set((await begin("Rosa, Monday", **unsure)).offers) == set(unsure["likely"])
    assert set((await begin("What is the hotel limit?")).offers) == {*BUILT_IN["office"].reads, "decline"}


@pytest.mark.parametrize(
    ("text", "count"), [("mail since Monday", 5), ("mail before yesterday", 1), ("mail from the last 3 days", 5)]
)
async def test_a_day_can_be_one_end_of_a_search(clerk, text, count):
    assert len((await clerk.ask("read_mail", text)).findings) == count


async def test_the_agenda_follows_the_tense_and_the_hours(clerk):
    assert "22 Mar" in (await clerk.ask("agenda", "¿Qué tuve el lunes?")).findings[0].statement
    assert (await clerk.ask("agenda", "What do I have tomorrow after 3pm?")).findings[0].table
    assert not (await clerk.ask("agenda", "What do I have tomorrow before 3pm?")).findings[0].table
