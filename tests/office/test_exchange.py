"""Where Exchange behaves in ways of its own, which the local office does not."""

from datetime import timedelta

import pytest

from app.identity.importing import import_people
from app.store.links import install
from app.store.people import People
from plugins.base.errors import InvalidInput, NoEffect
from plugins.office.entra import ConsentMissing, access_token
from plugins.office.plugin import OfficePlugin
from plugins.office.records import MailQuery, Message, Person
from plugins.office.rules import Rules
from plugins.office.writes import Mail
from tests.office.clerk import ELENA, FELIX, ITZEL, MARTA, NOW, ROOMS, Clerk, attempt, madrid
from tests.support.graph import Fault


@pytest.fixture
def clerk(graph_office):
    return Clerk(OfficePlugin(graph_office, Rules()))


async def receive(graph, sender=MARTA, **fields):
    fields = {"id": "x", "to": (ELENA.email,), "subject": "Hi", "body": "Can you come?", "at": NOW} | fields
    await graph.file([(ELENA.email, "inbox", Message(sender=Person(email=sender), **fields))])


async def test_a_rooms_working_hours_count_for_nothing(clerk):
    draft = {"attendees": ["Marta"], "day": "tomorrow", "first_free": True, "room_name": "Atocha"}
    meeting = await clerk.propose("create_event", draft)
    assert (meeting.room, meeting.zones, meeting.checked.off_hours) == (ROOMS[0], (), ())
    assert meeting.start < madrid("2027-03-25T13:00")


async def test_a_calendar_that_cannot_be_read_is_never_called_free(clerk, graph, graph_office):
    week = madrid("2027-03-29"), madrid("2027-04-03")
    own = (await graph_office.schedules(ELENA, [ELENA.email], *week))[ELENA.email].busy
    graph.unreadable = {FELIX, ELENA.email}
    assert own and (await graph_office.schedules(ELENA, [ELENA.email], *week))[ELENA.email].busy == own
    (finding,) = (await clerk.ask("free_slots", {"people": ["Félix"], "day": "next week"})).findings
    assert f"<{FELIX}>" in finding.statement and finding.statement.count("Félix") == 1


async def test_departments_and_offices_come_from_the_imported_records(clerk, graph, graph_office, pool):
    ana = next(email for email, one in graph.directory.items() if one.person.name.startswith("Ana "))
    rows = f"email,departamento,office,active\n{ana},Tesorería,,\n{ROOMS[0]},,Bilbao,no\n{ROOMS[1]},,Lima,no"
    await install(pool)
    await import_people(pool, "staff.csv", rows.encode())
    graph_office.placements = People(pool).placements
    assert (await clerk.propose("send_mail", {"to": ["Ana de Tesorería"], "body": "Hola"})).to == (ana,)
    assert (await clerk.propose("create_event", {"day": "tomorrow at 8am", "room": True})).room == ROOMS[2]


async def test_an_occurrence_is_not_proposed_on_or_past_its_neighbours_day(clerk, graph_office):
    draft = {"about": "México", "day": "tomorrow"}
    for day in ("1 April", "2 April"):
        assert "Outlook does not let" in (await clerk.ask("move_event", draft | {"new_day": day})).reason
    move = await clerk.propose("move_event", draft | {"new_day": "31 March"})
    later = {name: getattr(move, name) + timedelta(days=1) for name in ("start", "end")}
    with pytest.raises(InvalidInput, match="Outlook"):
        await clerk.edit(**later)
    assert await clerk.run("move_event", move)


async def test_a_reply_keeps_the_thread_and_its_text_stays_text(graph, graph_office):
    await receive(graph)
    text = "Yes, if a < b & <b>c</b>.\n\nElena"
    await graph_office.send(Mail(to=(MARTA,), subject="Re: Hi", body=text, reply_to="x"), attempt())
    [sent] = await graph_office.messages(ELENA, MailQuery(folder="sent"))
    assert sent.body.startswith(f"{text}\n____") and sent.body.endswith("Can you come?")


async def test_a_reply_goes_where_the_mail_asks_and_the_card_says_so(clerk, graph):
    await receive(graph, "no-reply@tickets.example", reply_to=("desk@tickets.example",))
    mail = await clerk.propose("reply_mail", {"latest": True, "body": "Yes"})
    assert mail.to == ("desk@tickets.example",) and "no-reply@tickets.example" in clerk.last.omitted[0]
    graph.mail[ELENA.email]["x"]["replyTo"][0]["emailAddress"]["address"] = "other@example.org"
    await clerk.run("reply_mail", mail)
    assert "desk@tickets.example" in graph.mail and "other@example.org" not in graph.mail


async def test_mail_is_found_from_colleagues_and_outsiders_with_or_without_accents(graph, graph_office):
    await receive(graph, "luis@example.org", subject="Reunion de la compañía")

    async def found(**conditions):
        return [one.id for one in await graph_office.messages(ELENA, MailQuery(**conditions))]

    assert await found(senders=("luis@example.org", FELIX)) == ["x", "sample-2"]
    assert await found(words=("reunión", "compania")) == ["x"]


@pytest.mark.parametrize(
    ("bias", "summer", "winter", "cities"),
    [
        (-60, (3, 5), (10, 5), "Madrid"),
        (480, (3, 2), (11, 1), "Los_Angeles Tijuana"),
        (-330, None, None, "Calcutta Kolkata"),
    ],
)
async def test_a_customised_time_zone_is_read_by_its_offsets(graph, graph_office, bias, summer, winter, cities):
    def change(when):
        month, week = when or (0, 0)
        return {"time": "02:00:00.0000000", "dayOccurrence": week, "dayOfWeek": "sunday", "month": month, "year": 0}

    custom = {"@odata.type": "#microsoft.graph.customTimeZone", "name": "Customized Time Zone", "bias": bias}
    custom |= {"standardOffset": change(winter), "daylightOffset": change(summer) | {"daylightBias": -60}}
    graph.hours[ITZEL] = {"timeZone": custom}
    schedules = await graph_office.schedules(ELENA, [ITZEL], NOW, NOW + timedelta(days=1))
    assert schedules[ITZEL].timezone.partition("/")[2] in cities.split()


@pytest.mark.parametrize(
    ("status", "code", "cause"),
    [
        (403, "ErrorAccessDenied", "lacks consent"),
        (403, "ErrorQuotaExceeded", "mailbox is full"),
        (403, "ErrorSomethingNew", "403 ErrorSomethingNew"),
        (404, "MailboxNotEnabledForRESTAPI", "no mailbox"),
        (401, "MailboxNotEnabledForRESTAPI", "no mailbox"),
    ],
)
async def test_a_refusal_names_its_own_cause_and_is_logged(graph, graph_office, caplog, status, code, cause):
    caplog.set_level("WARNING", "conserje")
    graph.faults.append(Fault("draft", status, code=code))
    with pytest.raises(NoEffect, match=cause) as caught:
        await graph_office.send(Mail(to=(MARTA,), subject="Hi", body="Hi"), attempt())
    assert isinstance(caught.value, ConsentMissing) is (cause == "lacks consent")
    assert code in caplog.text and "request-1" in caplog.text


def test_entras_refusal_is_logged_with_its_codes_and_without_its_prose(caplog):
    caplog.set_level("WARNING", "conserje")
    reply = {"error": "invalid_client", "error_codes": [700213], "correlation_id": "c-1", "error_description": "ana@"}
    with pytest.raises(NoEffect, match="AADSTS700213"):
        access_token(reply, ["Mail.Send"], "")
    assert "AADSTS700213" in caplog.text and "c-1" in caplog.text and "ana@" not in caplog.text
