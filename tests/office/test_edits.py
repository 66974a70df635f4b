"""An edit is checked like a new proposal."""

import pytest

from app.channels.cli.deciding import typed
from plugins.base.errors import InvalidInput, NoEffect
from tests.office.clerk import ELENA, FELIX, ITZEL, MARTA, ROOMS, ROSA, madrid


async def test_recipients_may_be_names_or_addresses_in_any_case(clerk, local_office):
    await clerk.propose("send_mail", {"to": ["Marta"], "body": "The report is ready."})
    mail = await clerk.edit(to=["Finance@Example.com", "Rosa"], cc=["Rosa Quintana <HR@example.com>", " my manager "])
    assert (mail.to, mail.cc) == ((FELIX, ROSA), (MARTA,))
    assert not (await clerk.card("send_mail", mail)).warnings
    unlisted = await clerk.card("send_mail", await clerk.edit(cc=["nobody@example.com"]))
    assert unlisted.warnings == ("nobody@example.com is not a person in the directory.",)

    # A proposal that an earlier release stored as it was typed.
    await clerk.run("send_mail", mail.model_copy(update={"to": ("Finance@Example.com",)}))
    assert await local_office.message(ELENA.model_copy(update={"email": FELIX}), "key-1")


async def test_new_attendees_and_times_have_their_calendars_and_zones_read(clerk, local_office):
    await clerk.propose("create_event", {"attendees": ["Rosa"], "day": "tomorrow at 12"})
    meeting = await clerk.edit(attendees=["Itzel.Montiel@Example.com"], start="2027-03-25 16:00", room="retiro")
    card = await clerk.card("create_event", meeting)
    assert (meeting.attendees, meeting.room, meeting.end) == ((ITZEL,), ROOMS[2], madrid("2027-03-25T16:30"))
    assert "Itzel Montiel has something else then." in card.warnings
    assert "In America/Mexico_City" in dict(card.fields)
    await clerk.run("create_event", meeting)
    assert await local_office.event(ELENA.model_copy(update={"email": ITZEL}), "key-1")
    with pytest.raises(InvalidInput, match="Sala Retiro is booked"):
        await clerk.edit(start="2027-03-25 16:00", room="Sala Retiro")


async def test_a_meeting_cannot_move_into_a_booked_room(clerk):
    async def book(hour):
        draft = {"attendees": ["Rosa"], "day": f"Friday at {hour}", "room_name": "Retiro"}
        return await clerk.run("create_event", await clerk.propose("create_event", draft), key=f"at {hour}")

    mine = {"handles": ((await book(10)).handle,)}
    await book(12)
    assert "Sala Retiro is booked" in (await clerk.ask("move_event", {"new_time": "12"}, **mine)).reason
    assert await clerk.propose("move_event", {"later_by": "15 minutes"}, **mine)
    move = await clerk.propose("move_event", {"new_time": "11"}, **mine)
    with pytest.raises(InvalidInput, match="booked"):
        await clerk.edit(start="2027-03-26 12:15")
    await book(11)
    with pytest.raises(NoEffect, match="booked"):
        await clerk.run("move_event", move)


async def test_the_terminal_edits_one_part_of_a_series_or_drops_it(clerk):
    await clerk.propose("create_event", {"day": "Friday at 10", "recurrence": {"every": "week", "count": 3}})
    changes = typed(["recurrence.count=", "recurrence.until=2027-06-30", "recurrence.interval=2"], clerk.card_shown)
    assert len((await clerk.edit(**changes)).periods) == 7
    assert (await clerk.edit(**typed(["recurrence="], clerk.card_shown))).recurrence is None
