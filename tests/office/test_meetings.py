"""When a meeting is put, and what may be done to one."""

from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.base import Denied, Retry
from plugins.base.errors import InvalidInput, NoEffect, Refused
from plugins.office import habits, slots
from plugins.office.records import Schedule
from tests.office.clerk import ELENA, ITZEL, MADRID, MARTA, NOW, ROOMS, ROSA, madrid


def times(meeting):
    return f"{meeting.start:%m-%d %H:%M} {meeting.end:%m-%d %H:%M}"


def meet(*people, **fields):
    return {"attendees": list(people), **fields}


@pytest.mark.parametrize(
    ("draft", "when"),
    [
        (meet("Marta", "Rosa", day="next week", length="An hour"), "03-29 10:00 03-29 11:00"),
        (meet("Félix", day="mañana", time="por la tarde"), "03-25 14:00 03-25 14:30"),
        (meet("Félix", day="mañana por la tarde", time="8"), "03-25 20:00 03-25 20:30"),
        (meet("Itzel", day="30 minutes next Tuesday"), "03-30 17:30 03-30 18:00"),
        (meet("Marta", day="mañana", time="antes de las 12"), "03-25 09:00 03-25 09:30"),
        (meet("Marta", day="tomorrow after 10 and before 12"), "03-25 10:00 03-25 10:30"),
        (meet("Marta", day="tomorrow", time="3", end="4:30pm"), "03-25 15:00 03-25 16:30"),
        (meet("Rosa", day="12 January", time="20 past 11"), "01-12 11:20 01-12 11:50"),
        (meet("Rosa", day="el 12 de enero", time="las 5 de la tarde menos cuarto"), "01-12 16:45 01-12 17:15"),
        (meet("Itzel", day="Friday", time="10am", zone="in Mexico"), "03-26 17:00 03-26 17:30"),
        (meet("Rosa", first_free=True), "03-24 09:15 03-24 09:45"),
        (meet(day="Friday morning"), "03-26 09:00 03-26 14:00"),
        (meet(day="la semana que viene", all_day=True), "03-29 00:00 04-03 00:00"),
        (meet(day="2027-04-05 to 2027-04-09"), "04-05 00:00 04-10 00:00"),
    ],
)
async def test_the_fields_give_the_times(clerk, draft, when):
    assert times(await clerk.propose("create_event", draft)) == when


@pytest.mark.parametrize(
    ("fields", "asked", "reply", "when"),
    [
        ({}, "When", {"day": "tomorrow at 4"}, "03-25 16:00"),
        ({"day": "next Friday", "time": "4"}, "Which day", 2, "04-02 16:00"),
        ({"day": "after Easter", "time": "4"}, "What are the dates", {"day": "3 May"}, "05-03 16:00"),
        ({"day": "tomorrow", "time": "10", "zone": "her time"}, "time zone", 2, "03-25 17:00"),
        ({"day": "tomorrow", "time": "10:00", "zone": "UTC+99"}, "UTC+99", 1, "03-25 10:00"),
        ({"day": "tomorrow", "time": "10:00 UTC+99"}, "your own zone", {"time": "11"}, "03-25 11:00"),
        ({"day": "tomorrow", "time": "7"}, "Which time", 2, "03-25 19:00"),
        ({"day": "Sunday", "time": "2:30am"}, "clocks go forward", {"time": "3:30am"}, "03-28 03:30"),
        ({"day": "31 October", "time": "2:30am"}, "twice", 2, "10-31 02:30"),
        ({"day": "30 February", "time": "10"}, "not on the calendar", {"day": "26 March"}, "03-26 10:00"),
        ({"day": "tomorrow", "time": "5pm", "end": "4pm"}, "ends before", {"time": "3pm"}, "03-25 15:00"),
        ({"day": "today at 8am"}, "passed", {"time": "at 12"}, "03-24 12:00"),
        ({"day": "Friday at 4", "length": "0 minutes"}, "How many", {"length": "an hour"}, "03-26 16:00"),
        ({"day": "tomorrow morning"}, "next one is Thu 25 Mar 2027, 17:00", {"time": "at 5"}, "03-25 17:00"),
        ({"day": "Friday at 4", "recurrence": {}}, "How often", 1, "03-26 16:00"),
    ],
)
async def test_a_doubt_is_asked_and_the_reply_completes_it(clerk, fields, asked, reply, when):
    outcome = await clerk.ask("create_event", meet("Itzel", **fields))
    assert asked in (outcome.otherwise if isinstance(outcome, Retry) else outcome).text
    assert times((await clerk.reply(reply)).arguments).startswith(when)


@pytest.mark.parametrize("subject", ["Recurring revenue", "Repasar todos los clientes", "Room for improvement"])
async def test_a_subject_is_only_a_subject(clerk, subject):
    meeting = await clerk.propose("create_event", meet("Rosa", day="tomorrow", time="10", subject=subject), subject)
    assert (meeting.subject, meeting.room, meeting.online) == (subject, None, True)


async def test_standing_wishes_count_only_where_the_request_is_silent(clerk):
    wishes = ("I prefer 45-minute meetings", "No meetings before 11", "firma mis correos como Eli")
    silent = await clerk.propose("create_event", meet("Rosa", day="tomorrow"), preferences=wishes)
    said = await clerk.propose("create_event", meet("Rosa", day="tomorrow at 9", length="1h"), preferences=wishes)
    assert (times(silent), times(said)) == ("03-25 11:00 03-25 11:45", "03-25 09:00 03-25 10:00")
    assert all(map(habits.honours, wishes)) and not habits.honours("Always book me a window seat")


async def test_a_correction_keeps_what_it_does_not_mention(clerk):
    await clerk.propose("create_event", meet("Rosa", day="Tuesday next week", time="10", subject="hiring"))
    longer = await clerk.correct({"length": "una hora", "add": ["Marta"]})
    assert (longer.subject, longer.attendees, times(longer)) == ("Hiring", (ROSA, MARTA), "03-30 10:00 03-30 11:00")
    later = await clerk.correct({"day": "thursday", "time": "a las 4", "add": ["Itzel"], "remove": ["Marta"]})
    assert (later.attendees, times(later)) == ((ROSA, ITZEL), "04-01 16:00 04-01 17:00")
    assert "Itzel Montiel has something else then." in (await clerk.card("create_event", later)).warnings


async def test_a_room_is_free_when_proposed_and_when_booked(clerk):
    draft = meet("Rosa", day="tomorrow at 10", room=True)
    first, rival = await clerk.propose("create_event", draft), await clerk.propose("create_event", draft)
    assert (first.room, first.online) == (ROOMS[0], False)
    assert await clerk.run("create_event", first) == await clerk.run("create_event", first)
    with pytest.raises(NoEffect, match="booked since"):
        await clerk.run("create_event", rival, key="other")
    assert (await clerk.propose("create_event", draft)).room == ROOMS[2]
    assert "No such room" in (await clerk.ask("create_event", draft | {"room_name": "the Everest room"})).reason


async def test_edits_are_read_in_the_organisers_zone_and_checked(clerk):
    await clerk.propose("create_event", meet("Itzel", day="Friday"))
    edited = await clerk.edit(start="2027-03-29 17:00", end="2027-03-29 18:00")
    assert edited.start == madrid("2027-03-29T17:00") and not (await clerk.card("create_event", edited)).warnings
    for cause, start in {"passed": "2027-03-01", "not exist": "2027-03-28 02:30"}.items():
        with pytest.raises(InvalidInput, match=cause):
            await clerk.edit(start=start)
    with pytest.raises(InvalidInput, match="end after"):
        await clerk.edit(end="2027-03-25 10:00")
    with pytest.raises(Refused, match="passed"):
        await clerk.run("create_event", edited, now=edited.start)


@pytest.mark.parametrize(
    ("draft", "when"),
    [
        ({"about": "call", "day": "Thursday", "later_by": "an hour"}, "03-25 17:00 03-25 18:00"),
        ({"day": "mañana", "earlier_by": "media hora"}, "03-25 15:30 03-25 16:30"),
        ({"day": "mañana a las 4", "new_day": "al viernes a las 5"}, "03-26 17:00 03-26 18:00"),
        ({"about": "demo", "new_time": "the afternoon"}, "04-02 14:00 04-02 15:00"),
        ({"day": "tomorrow's", "new_day": "Monday"}, "03-29 16:00 03-29 17:00"),
        ({"day": "tomorrow", "new_day": "a week before 14 April at 10"}, "04-07 10:00 04-07 11:00"),
        ({"day": "tomorrow", "later_by": "a week"}, "04-01 16:00 04-01 17:00"),
        ({"about": "demo", "new_day": "la semana del 5 de abril"}, "04-05 10:00 04-05 11:00"),
        (
            {"about": "budget review", "people": ["Félix"], "new_day": "Wednesday", "first_free": True},
            "03-31 09:00 03-31 10:00",
        ),
    ],
)
async def test_a_move_keeps_the_length_and_whatever_is_not_said(clerk, local_office, draft, when):
    move = await clerk.propose("move_event", draft)
    assert times(move) == when
    assert await clerk.run("move_event", move) == await clerk.run("move_event", move)
    assert (await local_office.event(ELENA, move.event)).start == move.start


async def test_it_is_the_meeting_just_booked_for_as_long_as_that_exists(clerk):
    booked = await clerk.run("create_event", await clerk.propose("create_event", meet("Rosa", day="tomorrow at 12")))
    context = {"handles": (booked.handle,)}
    move = await clerk.propose("move_event", {"new_day": "al viernes", "new_time": "a las 10"}, **context)
    assert (move.event, move.attendees, times(move)) == (booked.reference, (ROSA,), "03-26 10:00 03-26 10:30")
    assert times(await clerk.correct({"new_time": "11"})) == "03-26 11:00 03-26 11:30"
    await clerk.run("cancel_event", await clerk.propose("cancel_event", **context))
    assert "no longer" in (await clerk.ask("move_event", {"new_time": "11"}, **context)).reason


async def test_only_a_named_occurrence_of_ones_own_unchanged_meeting_is_cancelled(clerk, local_office):
    assert "Marta Ibáñez" in (await clerk.ask("cancel_event", {"day": "Monday"})).reason
    assert isinstance(await clerk.ask("cancel_event", {"people": ["Rosa"]}), Denied)
    assert isinstance(await clerk.ask("cancel_event", {"day": "tomorrow", "about": "dentist"}), Retry)
    assert "whole series" in (await clerk.ask("move_event", {"about": "México", "series": True})).text
    assert "Which meeting" in (await clerk.ask("cancel_event", {"people": ["Itzel"]})).text
    cancellation = (await clerk.reply(2)).arguments
    assert times(cancellation).startswith("04-01 16:00")
    assert ("Series", "Only this occurrence") in (await clerk.card("cancel_event", cancellation)).fields
    event = await local_office.event(ELENA, cancellation.event)
    await local_office.move(ELENA, event, event.start, event.end + timedelta(hours=1))
    with pytest.raises(Refused, match="changed"):
        await clerk.run("cancel_event", cancellation)


@given(st.lists(st.tuples(st.integers(0, 9000), st.integers(1, 300)), max_size=12), st.integers(5, 120))
def test_a_free_start_is_in_everyones_hours_and_nobodys_meeting(entries, minutes):
    busy = tuple((NOW + timedelta(minutes=at), NOW + timedelta(minutes=at + length)) for at, length in entries)
    people, length = [Schedule(busy=busy), Schedule(timezone="America/Mexico_City")], timedelta(minutes=minutes)
    for start in slots.free_starts(people, [(NOW, NOW + timedelta(days=7))], length, MADRID):
        assert all(ends <= start or start + length <= begins for begins, ends in busy)
        assert start.hour >= 15 and (start + length).astimezone(MADRID).strftime("%H:%M") <= "18:00"
        assert start.weekday() < 5


async def test_a_meeting_far_ahead_is_found_by_its_name(clerk):
    draft = meet("Rosa", day="14 October", time="10", subject="Offsite planning")
    booked = await clerk.run("create_event", await clerk.propose("create_event", draft))
    assert (await clerk.propose("cancel_event", {"about": "offsite"})).event == booked.reference
