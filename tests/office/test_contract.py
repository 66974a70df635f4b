"""What the local office and Graph must both do. Graph is the real SDK against the stand-in."""

import base64
from contextlib import suppress
from datetime import timedelta

import pytest

from app.local.sample.staff import employee, staff
from plugins.base import Table
from plugins.base.errors import NoEffect
from plugins.office.records import Attachment, MailQuery, Replies
from plugins.office.writes import Mail, Meeting
from tests.office.clerk import ELENA, FELIX, ITZEL, MADRID, MARTA, NOW, ROOMS, attempt, madrid
from tests.support.graph import Fault

MAIL = Mail(to=(MARTA,), cc=("o'neil@example.org",), subject="Año <b>nuevo</b>", body="Line one\n<i>two</i>")
TUESDAY = madrid("2027-03-30"), madrid("2027-03-31")


def meeting(**fields):
    times = {"start": "2027-03-30T15:00", "end": "2027-03-30T15:45", "timezone": "Europe/Madrid"}
    return Meeting(**{"subject": "Plan", **times, **fields})


async def test_the_directory_matches_whole_words_whatever_their_accents(office):
    anas = sorted(one.email for one in staff() if one.name.startswith("Ana "))
    assert sorted(one.email for one in await office.people(ELENA, "ana")) == anas
    assert [one.email for one in await office.people(ELENA, "IBANEZ marta")] == [MARTA]
    for nobody in ("Mart", "Retiro", "", '" OR "displayName:a'):
        assert await office.people(ELENA, nobody) == []
    assert (await office.person(ELENA, MARTA.upper())).name == "Marta Ibáñez"
    assert await office.person(ELENA, "o'neil@example.org") is None
    assert (await office.manager(ELENA)).email == MARTA
    assert await office.manager(staff()[0].caller) is None
    assert (await office.manager(staff()[0].caller, ELENA.email)).email == MARTA
    assert await office.manager(ELENA, staff()[0].email) is await office.manager(ELENA, "nobody@example.org") is None
    assert tuple(room.email for room in await office.rooms(ELENA)) == ROOMS


async def test_mail_is_searched_newest_first_and_only_in_the_callers_mailbox(office):
    async def found(**conditions):
        return [int(one.id[-1]) for one in await office.messages(ELENA, MailQuery(**conditions))]

    assert await found() == [1, 2, 3, 4, 5]
    assert await found(limit=2) == [1, 2]
    assert await found(unread=True) == [1, 2, 3]
    assert await found(senders=(FELIX, MARTA)) == [2, 3]
    assert await found(since=madrid("2027-03-23"), until=madrid("2027-03-24")) == [4]
    assert await found(words=("prevision",)) == [3]
    assert await found(words=("cliente",), senders=(FELIX,)) == [2]
    assert await found(words=("vacante",)) == await found(folder="sent") == []
    assert (await office.message(ELENA, "sample-2")).sender.email == FELIX
    assert await office.message(ELENA, "sample-9") is None


async def test_a_mail_goes_once_and_as_written(office):
    assert await office.sent(attempt()) is None
    with pytest.raises(NoEffect):
        await office.trace(attempt())
    first = await office.send(MAIL, attempt())
    # A fresh attempt has no notes, as after a restored backup.
    assert await office.send(MAIL, attempt()) == await office.sent(attempt()) == await office.trace(attempt()) == first
    [sent] = await office.messages(ELENA, MailQuery(folder="sent"))
    assert (sent.to, sent.cc, sent.subject, sent.body) == (MAIL.to, MAIL.cc, MAIL.subject, MAIL.body)
    assert len(await office.messages(employee(MARTA).caller, MailQuery(senders=(ELENA.email,)))) == 1


async def test_a_reply_goes_to_the_approved_people(office):
    await office.send(Mail(to=(FELIX,), subject="Re: gastos", body="Hecho", reply_to="sample-2"), attempt())
    [sent] = await office.messages(ELENA, MailQuery(folder="sent"))
    assert (sent.to, sent.body.splitlines()[0]) == ((FELIX,), "Hecho")


async def test_a_meeting_is_made_once_and_keeps_its_people_and_room_busy(office):
    wanted = meeting(attendees=(ITZEL,), room=ROOMS[0], online=True, body="Agenda")
    assert await office.created(attempt()) is None
    made = await office.create(wanted, attempt())
    assert await office.create(wanted, attempt()) == await office.created(attempt()) == made
    [event] = [one for one in await office.events(ELENA, *TUESDAY) if one.subject == "Plan"]
    assert (event.start, event.end, event.mine, event.body) == (wanted.start, wanted.end, True, "Agenda")
    assert ([one.email for one in event.attendees], event.room.email) == ([ITZEL], ROOMS[0])
    schedules = await office.schedules(ELENA, [ITZEL, ROOMS[0], "nobody@example.org"], *TUESDAY)
    assert set(schedules) == {ITZEL, ROOMS[0]}
    assert all((wanted.start, wanted.end) in one.busy for one in schedules.values())
    assert schedules[ITZEL].timezone == "America/Mexico_City"
    assert await office.event(employee(FELIX).caller, made) is None


async def test_whole_days_stay_whole_across_a_clock_change(office):
    block = meeting(start="2027-03-26", end="2027-03-30", all_day=True)
    event = await office.event(ELENA, await office.create(block, attempt()))
    assert (event.all_day, event.start, event.end) == (True, madrid("2027-03-26"), madrid("2027-03-30"))
    await office.cancel(ELENA, event)
    assert await office.event(ELENA, event.id) is None


async def test_moving_or_cancelling_an_occurrence_leaves_the_series(office):
    async def series():
        return [one for one in await office.events(ELENA, NOW, NOW + timedelta(days=21)) if "México" in one.subject]

    first, second, third = await series()
    assert first.recurring
    await office.move(ELENA, first, first.start + timedelta(hours=1), first.end + timedelta(hours=1))
    await office.cancel(ELENA, second)
    assert [one.start for one in await series()] == [madrid("2027-03-25T17:00"), third.start]


async def test_schedules_of_more_people_than_graph_takes_at_once(office):
    addresses = [one.email for one in staff()[:45]]
    assert set(await office.schedules(ELENA, addresses, *TUESDAY)) == set(addresses)


async def test_graph_reads_outlast_a_passing_fault_and_a_hidden_manager_is_only_unknown(graph, graph_office):
    graph.faults += [Fault("folder", 429), Fault("folder", 504), Fault("manager", 403)]
    assert len(await graph_office.messages(ELENA, MailQuery())) == 5
    assert await graph_office.manager(ELENA) is None


async def coming(office, subject, caller=ELENA):
    return [one for one in await office.events(caller, NOW, madrid("2027-08-01")) if subject in one.subject]


@pytest.mark.parametrize(
    ("first", "recurrence", "days"),
    [
        ("03-25", {"every": "week", "count": 3}, "03-25 04-01 04-08"),
        ("03-25", {"every": "week", "interval": 2, "weekdays": [0, 3], "until": "2027-04-08"}, "03-25 04-05 04-08"),
        ("03-26", {"every": "day", "count": 4}, "03-26 03-27 03-28 03-29"),
        ("03-26", {"every": "workday", "until": "2027-03-30"}, "03-26 03-29 03-30"),
        ("03-31", {"every": "month", "interval": 3}, "03-31 06-30"),
        ("03-26", {"every": "month", "week_of_month": -1, "count": 3}, "03-26 04-30 05-28"),
    ],
)
async def test_a_series_is_made_once_and_keeps_its_local_hour_across_a_clock_change(office, first, recurrence, days):
    wanted = meeting(start=f"2027-{first}T15:00", end=f"2027-{first}T15:45", recurrence=recurrence, attendees=(ITZEL,))
    made = await office.create(wanted, attempt())
    assert await office.create(wanted, attempt()) == await office.created(attempt()) == made
    found = await coming(office, "Plan", employee(ITZEL).caller)
    times = [f"{one.start.astimezone(MADRID):%m-%d %H:%M}-{one.end.astimezone(MADRID):%H:%M}" for one in found]
    assert times == [f"{day} 15:00-15:45" for day in days.split()]
    assert {one.series for one in found} == {made} == {(await office.event(ELENA, made)).series}


async def test_a_series_of_whole_days_stays_whole(office):
    block = meeting(start="2027-03-26", end="2027-03-27", all_day=True, recurrence={"every": "week", "count": 2})
    await office.create(block, attempt())
    days = [(one.start, one.end) for one in await coming(office, "Plan")]
    assert days == block.periods == [(block.start, block.end), (madrid("2027-04-02"), madrid("2027-04-03"))]


async def test_cancelling_a_series_takes_every_occurrence_from_everyone(office):
    first, *_ = await coming(office, "México")
    await office.cancel(ELENA, await office.event(ELENA, first.series))
    assert await coming(office, "México", employee(ITZEL).caller) == []
    assert await office.event(ELENA, first.series) is None and await coming(office, "Seguimiento")


async def test_an_answer_is_to_one_occurrence_or_to_the_series_and_only_the_callers(office):
    first, second, *rest = await coming(office, "semanal")
    await office.respond(ELENA, first, "accept", "")
    await office.respond(ELENA, await office.event(ELENA, first.series), "tentative", "")
    await office.respond(ELENA, second, "decline", "Away")
    left = [(one.id, one.response) for one in await coming(office, "semanal")]
    assert left == [(one.id, "tentative") for one in (first, *rest)]
    assert (await office.event(ELENA, first.series)).response == "tentative"
    schedules = await office.schedules(ELENA, [ELENA.email, MARTA], second.start, second.end)
    assert [bool(schedules[one].busy) for one in (ELENA.email, MARTA)] == [False, True]


async def test_automatic_replies_come_back_as_they_were_written(office):
    assert await office.replies(ELENA) is None
    for outside in ("Fuera", ""):
        away = Replies(message="Año <b> & más\n\nElena", outside_message=outside, start=TUESDAY[0], end=TUESDAY[1])
        await office.set_replies(ELENA, away)
        assert (await office.replies(ELENA), await office.replies(employee(MARTA).caller)) == (away, None)
    await office.set_replies(ELENA, None)
    assert await office.replies(ELENA) is None


async def test_a_blind_copy_arrives_and_only_the_sender_sees_it(office):
    await office.send(MAIL.model_copy(update={"bcc": (ITZEL,)}), attempt())
    assert [one.bcc for one in await office.messages(ELENA, MailQuery(folder="sent"))] == [(ITZEL,)]
    for reader in (MARTA, ITZEL):
        [received] = await office.messages(employee(reader).caller, MailQuery(senders=(ELENA.email,)))
        assert (received.to, received.bcc) == ((MARTA,), ())


async def test_a_draft_is_saved_and_reaches_nobody(office):
    assert await office.saved(attempt()) is None
    assert await office.save(MAIL, attempt()) == await office.saved(attempt())
    assert [one.body for one in await office.messages(ELENA, MailQuery(folder="drafts"))] == [MAIL.body]
    assert await office.messages(ELENA, MailQuery(folder="sent")) == []
    assert await office.messages(employee(MARTA).caller, MailQuery(senders=(ELENA.email,))) == []


@pytest.mark.parametrize("reply_to", [None, "sample-2"])
async def test_a_table_is_attached_once_and_holds_no_formula(office, graph, reply_to):
    file = Attachment(name="Año.csv", table=Table(columns=("Qué", "€"), rows=(("=1+1", "1,5"),)))
    mail = Mail(to=(FELIX,), subject="Cifras", body="Adjuntas", attachments=(file,), reply_to=reply_to)
    graph.faults.append(Fault("attach", 504, after=True))
    with suppress(NoEffect):
        await office.send(mail, attempt())
    await office.send(mail, attempt())
    [received] = await office.messages(employee(FELIX).caller, MailQuery(senders=(ELENA.email,)))
    held = graph.mail[FELIX].get(received.id, {}).get("attachments", ())
    files = [(one.name, one.content) for one in received.attachments]
    files += [(one["name"], base64.b64decode(one["contentBytes"])) for one in held]
    assert files == [("Año.csv", 'Qué,€\r\n\'=1+1,"1,5"\r\n'.encode("utf-8-sig"))]


async def test_a_managers_reports_are_listed(office):
    team = {one.email for one in staff() if one.manager == MARTA}
    assert {one.email for one in await office.reports(ELENA, MARTA)} == team
    assert await office.reports(ELENA, ELENA.email) == await office.reports(ELENA, "nobody@example.org") == []
