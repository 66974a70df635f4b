"""When a meeting is put, and what may be done to one."""

from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.base import Finding, Nothing, Question
from plugins.base.errors import InvalidInput, NoEffect, Refused
from plugins.office import slots
from plugins.office.records import Schedule
from plugins.office.writes import Meeting
from tests.office.clerk import ELENA, FELIX, ITZEL, MADRID, MARTA, NOW, ROOMS, ROSA, madrid


def times(meeting):
    return f"{meeting.start:%m-%d %H:%M} {meeting.end:%m-%d %H:%M}"


@pytest.mark.parametrize(
    ("text", "people", "when", "subject"),
    [
        (
            "An hour with Marta and Rosa next week to plan the launch",
            [MARTA, ROSA],
            "03-29 10:00 03-29 11:00",
            "Plan the launch",
        ),
        ("Meet Marta on Monday at 3 about Friday's talk with Félix", [MARTA], "03-29 15:00 03-29 15:30", None),
        ("reunión con Félix mañana por la tarde sobre el cierre", [FELIX], "03-25 14:00 03-25 14:30", "El cierre"),
        ("30 minutes with Itzel next Tuesday", [ITZEL], "03-30 17:30 03-30 18:00", "Meeting: Elena and Itzel"),
        ("Meet Marta on Christmas Eve at 4pm", [MARTA], "12-24 16:00 12-24 16:30", None),
        ("Reunión con Marta mañana antes de las 12", [MARTA], "03-25 09:00 03-25 09:30", None),
        ("Meet Marta tomorrow after 10 and before 12", [MARTA], "03-25 10:00 03-25 10:30", None),
        ("Meet Marta tomorrow after lunch", [MARTA], "03-25 14:00 03-25 14:30", None),
        ("30 minutes with Itzel on Friday", [ITZEL], "03-26 16:00 03-26 16:30", None),
        ('Put "Dentist at 5" in my calendar tomorrow at 10', [], "03-25 10:00 03-25 10:30", "Dentist at 5"),
        ("Block Friday morning for focus time", [], "03-26 09:00 03-26 14:00", "Focus time"),
        ("Bloquéame la agenda la semana que viene", [], "03-29 00:00 04-03 00:00", "Busy"),
    ],
)
async def test_people_times_and_title_come_from_the_words(clerk, text, people, when, subject):
    meeting = await clerk.propose("create_event", text)
    assert (list(meeting.attendees), times(meeting), meeting.subject) == (people, when, subject or meeting.subject)


@pytest.mark.parametrize(
    ("text", "asked", "reply", "when"),
    [
        ("Meet Marta", "When", "tomorrow at 4", "03-25 16:00"),
        ("Meet Marta next Friday at 4", "Which day", "2", "04-02 16:00"),
        ("Meet Marta the first Monday of May at 4", "What are the dates", "3 May", "05-03 16:00"),
        ("Meet Itzel tomorrow at 10 her time", "your own zone", "17:00", "03-25 17:00"),
        ("Meet Marta tomorrow at 7", "Which time", "7pm", "03-25 19:00"),
        ("Meet Marta on Sunday at 2:30am", "clocks go forward", "3:30am", "03-28 03:30"),
        ("Meet Marta on 31 October at 2:30am", "twice", "the second", "10-31 02:30"),
        ("Meet Marta on 30 February at 10", "not on the calendar", "26 March", "03-26 10:00"),
        ("Meet Marta tomorrow from 5pm to 4pm", "ends before it starts", "4 to 5pm", "03-25 16:00"),
        ("Meet Marta today at 8am", "passed", "at 12", "03-24 12:00"),
        ("Meet Itzel tomorrow morning", "next one is Thu 25 Mar 2027, 17:00", "at 5", "03-25 17:00"),
    ],
)
async def test_a_doubtful_time_is_asked_and_the_reply_completes_it(clerk, text, asked, reply, when):
    assert asked in (await clerk.ask("create_event", text)).text
    assert times((await clerk.reply(reply)).arguments).startswith(when)


async def test_a_model_can_point_at_a_time_but_not_supply_or_trim_one(clerk):
    for pointer in ("2027-05-01 09:00", "Tuesday", "at 3"):
        draft = {"attendees": ["Marta"], "when": pointer}
        meeting = await clerk.propose("create_event", "Meet Marta Tuesday next week at 3:30", draft)
        assert times(meeting).startswith("03-30 15:30")


async def test_blocked_days_come_from_a_typed_finding_and_never_from_a_quote(clerk):
    leave = Finding(statement="“2027-06-01” from 2027-04-05 to 2027-04-09: 5 days.", status="verified")
    quoted = leave.model_copy(update={"author": "quote"})
    assert isinstance(await clerk.ask("create_event", "block my calendar", inputs=(quoted,)), Question)
    block = await clerk.propose("create_event", "block my calendar", inputs=(leave,))
    assert (block.all_day, block.attendees, times(block)) == (True, (), "04-05 00:00 04-10 00:00")


async def test_standing_wishes_count_only_where_the_request_is_silent(clerk):
    wishes = ("I prefer 45-minute meetings", "No meetings before 11")
    assert (
        times(await clerk.propose("create_event", "Meet Rosa tomorrow", preferences=wishes))
        == "03-25 11:00 03-25 11:45"
    )
    said = await clerk.propose("create_event", "An hour with Rosa tomorrow at 9", preferences=wishes)
    assert times(said) == "03-25 09:00 03-25 10:00"


async def test_a_revision_keeps_what_it_does_not_mention(clerk):
    await clerk.propose("create_event", "An hour with Rosa tomorrow at 10 about hiring")
    later = await clerk.ask("create_event", "mejor a las 4, y añade a Itzel", follows=True)
    assert (later.replaces, later.arguments.subject, later.arguments.attendees) == ("p1", "Hiring", (ROSA, ITZEL))
    assert times(later.arguments) == "03-25 16:00 03-25 17:00"
    assert "Itzel Montiel has something else then." in (await clerk.card("create_event", later.arguments)).warnings


async def test_a_room_is_free_when_proposed_and_when_booked(clerk):
    text = "Book a room with Rosa tomorrow at 10"
    first, rival = await clerk.propose("create_event", text), await clerk.propose("create_event", text)
    assert (first.room, first.online) == (ROOMS[0], False)
    assert await clerk.run("create_event", first) == await clerk.run("create_event", first)
    with pytest.raises(NoEffect, match="booked since"):
        await clerk.run("create_event", rival, key="other")
    assert (await clerk.propose("create_event", text)).room == ROOMS[2]


async def test_edits_are_read_in_the_organisers_zone_and_checked(clerk):
    tool = await clerk.tool("create_event")
    stored = (await clerk.propose("create_event", "Meet Itzel on Friday")).model_dump(mode="json")
    edited = Meeting.model_validate(stored | {"start": "2027-03-29 17:00", "end": "2027-03-29 18:00"})
    assert await tool.review(edited, ELENA, NOW) == madrid("2027-03-29T17:00")
    assert "not checked" in (await clerk.card("create_event", edited)).warnings[0]
    for cause, start in {"end after": "2027-04-01", "passed": "2027-03-01", "not exist": "2027-03-28 02:30"}.items():
        with pytest.raises(InvalidInput, match=cause):
            await tool.review(Meeting.model_validate(stored | {"start": start}), ELENA, NOW)
    with pytest.raises(Refused, match="passed"):
        await clerk.run("create_event", edited, now=edited.start)


@pytest.mark.parametrize(
    ("text", "when"),
    [
        ("Push the Thursday call back by an hour", "03-25 17:00 03-25 18:00"),
        ("Adelanta media hora la reunión de mañana", "03-25 15:30 03-25 16:30"),
        ("Cambia la llamada de mañana a las 5", "03-25 17:00 03-25 18:00"),
        ("Mueve la reunión de mañana a las 4 al viernes a las 5", "03-26 17:00 03-26 18:00"),
        ("Move the demo to the afternoon", "04-02 14:00 04-02 15:00"),
        ("Move tomorrow's meeting to Monday", "03-29 16:00 03-29 17:00"),
        ("Postpone tomorrow's meeting by a week", "04-01 16:00 04-01 17:00"),
        ("Aplaza la demo a la semana del 5 de abril", "04-05 10:00 04-05 11:00"),
    ],
)
async def test_a_move_keeps_the_length_and_whatever_is_not_said(clerk, local_office, text, when):
    move = await clerk.propose("move_event", text)
    assert times(move) == when
    assert await clerk.run("move_event", move) == await clerk.run("move_event", move)
    assert (await local_office.event(ELENA, move.event)).start == move.start


async def test_only_a_named_occurrence_of_ones_own_unchanged_meeting_is_cancelled(clerk, local_office):
    assert "Marta Ibáñez" in (await clerk.ask("cancel_event", "Cancel Monday's meeting")).reason
    assert isinstance(await clerk.ask("cancel_event", "Cancel my meeting with Rosa"), Nothing)
    assert isinstance(await clerk.ask("cancel_event", "Cancel tomorrow's meeting with Gonzalo"), Question)
    assert "Which meeting" in (await clerk.ask("cancel_event", "Cancel my meeting with Itzel")).text
    cancellation = (await clerk.reply("1 Apr")).arguments
    assert times(cancellation).startswith("04-01 16:00")
    assert ("Series", "Only this occurrence") in (await clerk.card("cancel_event", cancellation)).fields
    event = await local_office.event(ELENA, cancellation.event)
    await local_office.move(ELENA, event, event.start, event.end + timedelta(hours=1))
    with pytest.raises(Refused, match="changed"):
        await clerk.run("cancel_event", cancellation)


async def test_a_series_is_not_quietly_made_a_single_meeting(clerk):
    assert "series" in (await clerk.ask("create_event", "Meet Marta every Monday at 10")).reason


@given(st.lists(st.tuples(st.integers(0, 9000), st.integers(1, 300)), max_size=12), st.integers(5, 120))
def test_a_free_start_is_in_everyones_hours_and_nobodys_meeting(entries, minutes):
    busy = tuple((NOW + timedelta(minutes=at), NOW + timedelta(minutes=at + length)) for at, length in entries)
    people, length = [Schedule(busy=busy), Schedule(timezone="America/Mexico_City")], timedelta(minutes=minutes)
    for start in slots.free_starts(people, [(NOW, NOW + timedelta(days=7))], length, MADRID):
        assert all(ends <= start or start + length <= begins for begins, ends in busy)
        assert start.hour >= 15 and (start + length).astimezone(MADRID).strftime("%H:%M") <= "18:00"
        assert start.weekday() < 5


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Meet Marta tomorrow at 10 in the Everest room", "No such room"),
        ("Meet Marta on Mondays at 10", "not a series"),
    ],
)
async def test_nothing_else_is_put_in_place_of_what_cannot_be_had(clerk, text, reason):
    assert reason in (await clerk.ask("create_event", text)).reason
