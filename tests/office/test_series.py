"""Meetings that repeat: booking, correcting and cancelling them."""

from datetime import timedelta

import pytest

from plugins.base.errors import InvalidInput, NoEffect
from tests.office.clerk import ELENA, NOW, ROOMS


def series(every="week", day="", time="10", **rule):
    return {"attendees": ["Rosa"], "day": day, "time": time, "recurrence": {"every": every, **rule}}


async def said(clerk, meeting):
    fields = dict((await clerk.card("create_event", meeting)).fields)
    return f"{meeting.start:%m-%d %H:%M} {fields.get('Repeats')}"


@pytest.mark.parametrize(
    ("draft", "card"),
    [
        (series(day="every Monday"), "03-29 10:00 Every week on Monday, with no end date"),
        (series(day="los miércoles", time="8:30am"), "03-31 08:30 Every week on Wednesday, with no end date"),
        (
            series(day="next week", on="Thursdays", count=4),
            "04-01 10:00 Every week on Thursday, until Thu 22 Apr 2027 (4 in all)",
        ),
        (
            series(on="Tuesday and Friday", interval=2, until="end of April"),
            "03-26 10:00 Every 2 weeks on Tuesday and Friday, until Fri 23 Apr 2027 (5 in all)",
        ),
        (series("workday", until="two weeks"), "03-24 10:00 Monday to Friday, until Tue 6 Apr 2027 (10 in all)"),
        (
            series("day", day="Monday", count=7),
            "03-29 10:00 Every day, weekends included, until Sun 4 Apr 2027 (7 in all)",
        ),
        (series("month", on="the last Friday"), "03-26 10:00 Every month on the last Friday, with no end date"),
        (
            series("month", day="31 March"),
            "03-31 10:00 Every month on day 31 (or the last, in a shorter month), with no end date",
        ),
        (
            series(on="Mondays and Fridays", time="8pm Mexico time"),
            "03-27 03:00 Every week on Tuesday and Saturday, with no end date",
        ),
    ],
)
async def test_the_card_says_how_it_repeats(clerk, draft, card):
    assert await said(clerk, await clerk.propose("create_event", draft)) == card


async def test_a_correction_or_an_edit_changes_only_what_it_names(clerk):
    await clerk.propose("create_event", series(day="Monday", count=3))
    assert await said(clerk, await clerk.correct({"day": "Thursday"})) == (
        "04-01 10:00 Every week on Thursday, until Thu 15 Apr 2027 (3 in all)"
    )
    assert (await clerk.correct({"recurrence": {"until": "30 June"}, "time": "11"})).recurrence.count is None
    assert "Every week on Friday" in await said(clerk, await clerk.edit(start="2027-04-02 11:00"))
    assert (await clerk.edit(recurrence=None)).recurrence is None
    for cause, rule in {
        "before it starts": {"every": "week", "until": "2027-03-01"},
        "731 days": {"every": "week", "count": 10**9},
        "one of its own days": {"every": "week", "weekdays": [0, 1]},
    }.items():
        with pytest.raises(InvalidInput, match=cause):
            await clerk.edit(recurrence=rule)
    assert (await clerk.correct({"recurrence": {"every": "never"}})).recurrence is None


async def test_a_room_must_be_free_every_time(clerk):
    weekly = series(day="Friday") | {"room": True}
    first = await clerk.propose("create_event", weekly)
    later = await clerk.propose("create_event", {"day": "15 October", "time": "10", "room": True})
    await clerk.run("create_event", later, key="later")
    with pytest.raises(NoEffect, match="booked since"):
        await clerk.run("create_event", first)
    assert (first.room, (await clerk.propose("create_event", weekly)).room) == (ROOMS[0], ROOMS[2])


async def test_it_is_asked_whether_one_occurrence_or_the_series_is_cancelled(clerk, local_office):
    async def left():
        events = await local_office.events(ELENA, NOW, NOW + timedelta(days=90))
        return [one.start.day for one in events if one.subject == "Sync"]

    made = await clerk.propose("create_event", series(day="Friday", count=3) | {"subject": "Sync"})
    context = {"handles": ((await clerk.run("create_event", made)).handle,)}
    assert len((await clerk.ask("move_event", {"new_time": "12"}, **context)).options) == 3
    assert (await clerk.ask("cancel_event", **context)).options[-1].label == "The whole series: Sync"
    await clerk.run("cancel_event", (await clerk.reply(2)).arguments)
    assert await left() == [26, 9]

    assert (await clerk.propose("cancel_event", {"about": "sync", "next": True})).series is None
    whole = await clerk.correct({"series": True})
    card = await clerk.card("cancel_event", whole)
    assert (card.confirm, dict(card.fields)["Series"]) == ("Cancel the series", "The whole series")
    assert await clerk.run("cancel_event", whole) == await clerk.run("cancel_event", whole)
    assert await left() == []
