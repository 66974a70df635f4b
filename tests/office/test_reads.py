"""Reading, and exporting."""

import email
import email.policy

import icalendar
import pytest

from app.wiring.plugins import BUILT_IN
from plugins.base import Employee, NotFound
from plugins.office.export import as_eml, as_ics
from plugins.office.records import MailQuery
from tests.office.clerk import ELENA, FELIX, MADRID, MARTA, NOW, madrid
from tests.support.jobs import job


async def test_a_colleague_is_found_or_not_guessed(clerk):
    [manager] = (await clerk.ask("find_person", {"name": "my manager"})).findings
    assert MARTA in manager.statement and manager.handles[0].ref == MARTA
    assert len((await clerk.ask("find_person", {"name": "lucia"})).findings) == 3
    [team] = (await clerk.ask("find_person", {"name": "my reports"}, user=MARTA)).findings
    assert team.statement == f"{len(team.table.rows)} people report to you:"
    for name in ("Marta Smith", "Félix's manager", ""):
        assert isinstance(await clerk.ask("find_person", {"name": name}), NotFound)
    assert await clerk.plugin.employee(ELENA) == Employee(department="Ventas", manager="Marta Ibáñez")


@pytest.mark.parametrize(
    ("draft", "numbers"),
    [
        ({"day": "today"}, "123"),
        ({"sender": "mi jefa", "latest": True}, "3"),
        ({"about": "la encuesta"}, "4"),
        ({"sender": "Gonzalo"}, ""),
        ({"day": "since Monday"}, "12345"),
        ({"day": "before yesterday"}, "5"),
        ({"unread": True, "position": 2}, "2"),
    ],
)
async def test_mail_is_found_and_carries_its_handle(clerk, draft, numbers):
    handles = [one.handle.ref for one in (await clerk.ask("read_mail", draft)).evidence if one.handle]
    assert handles == [f"sample-{number}" for number in numbers]


async def subjects(clerk, **draft):
    [finding] = (await clerk.ask("agenda", draft)).findings
    return [f"{row[0][4:10]} {row[1]}" for row in (finding.table.rows if finding.table else ())]


async def test_the_agenda_lists_and_a_follow_up_can_point_at_a_row(clerk):
    week = ["22 Mar Reunión semanal de Ventas", "24 Mar Seguimiento con Marta", "25 Mar Cuentas de México"]
    assert await subjects(clerk, day="esta semana") == week
    handles = clerk.last.findings[0].handles
    assert (await clerk.propose("cancel_event", {"position": 2}, handles=handles)).subject == "Seguimiento con Marta"
    assert await subjects(clerk, day="el lunes", past=True) == week[:1]
    assert await subjects(clerk, day="tomorrow", time="after 3pm") == week[2:]
    assert await subjects(clerk, day="tomorrow morning") == await subjects(clerk, day="Saturday") == []


async def test_the_next_one_to_one_is_found_whatever_its_title(clerk):
    assert await subjects(clerk, about="1:1", people=["Marta"], next=True) == ["24 Mar Seguimiento con Marta"]
    assert await subjects(clerk, about="one-on-one", people=["Itzel"], next=True) == ["25 Mar Cuentas de México"]


@pytest.mark.parametrize("tool", ["agenda", "read_mail"])
async def test_a_search_for_a_subject_that_finds_nothing_is_no_answer(clerk, tool):
    outcome = await clerk.ask(tool, {"about": "doctors note", "day": "today"})
    assert isinstance(outcome, NotFound)


async def test_free_time_is_shown_in_each_zone_and_says_whom_it_leaves_out(clerk):
    draft = {"people": ["Itzel", "bob@example.org"], "day": "Monday"}
    [free] = (await clerk.ask("free_slots", draft, "bob@example.org")).findings
    assert free.table.rows == (("Mon 29 Mar 2027, 17:00–18:00", "Mon 29 Mar 2027, 09:00–10:00"),)
    assert "cannot see the calendar of bob@example.org" in free.statement
    assert "Gonzalo" in (await clerk.ask("free_slots", {"people": ["Gonzalo"]})).text
    assert (await clerk.ask("free_slots", {"day": "tomorrow", "time": "at 4"})).findings[0].table is None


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


async def test_a_strong_model_is_offered_only_what_its_task_needs(clerk):
    assert set((await clerk.plugin.begin(job("?"), None)).offers) == {*BUILT_IN["office"].reads, "report", "decline"}
    offers = (await clerk.plugin.begin(job("?", writes=("create_event",)), None)).offers
    assert set(offers) == {"create_event", "decline"}
    assert {"picked", "remove"}.isdisjoint(offers["create_event"]["properties"])


async def test_a_senders_mail_is_found_though_its_subject_was_translated(clerk):
    seen = await clerk.ask("read_mail", {"sender": "Rosa", "about": "staff survey"})
    assert any("Encuesta de clima" in one.text for one in seen.evidence)
