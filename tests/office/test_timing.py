"""Phrases for a day and a time are read whole, whichever of the two fields holds them."""

from contextlib import suppress
from datetime import date, datetime, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.language.lengths import read_minutes
from plugins.language.times import moments, read_time
from plugins.office.context import Interrupted, OfficeContext
from plugins.office.timing import read_when
from plugins.text.words import fold
from tests.office.clerk import MADRID
from tests.support.jobs import job

MOMENTS = {
    "2027-03-26": {  # the clocks go forward on the 28th, and in New York already have
        "mañana a las 10": "03-27 09:00",
        "a las 10 de mañana": "03-27 09:00",
        "el lunes a las 10": "03-29 08:00",
        "Sunday at 1:30am": "03-28 00:30",
        "Sunday at 3am": "03-28 01:00",
        "el domingo de 01:00 a 04:00": "03-28 00:00 02:00",
        "today at 20 past 11": "03-26 10:20",
        "today at ten to five": "03-26 15:50",
        "hoy a las 3 y 20": "03-26 14:20",
        "hoy a las 5 de la tarde menos cuarto": "03-26 15:45",
        "today at 10am in Mexico": "03-26 16:00",
        "hoy a las 11 de México": "03-26 17:00",
        "hoy a las 11 hora mexicana": "03-26 17:00",
        "today at 3": "03-26 14:00",
        "today at 9am New York time": "03-26 13:00",
        "hoy a las 9 hora de México": "03-26 15:00",
        "Monday 9:00 Mexico City time": "03-29 15:00",
        "Monday at 14:00 UTC": "03-29 14:00",
        "Monday at 14:00 UTC-3": "03-29 17:00",
        "el martes a las cuatro y media": "03-30 14:30",
        "el miércoles a las diez menos cuarto": "03-31 07:45",
        "el miércoles a la una menos cuarto": "03-31 10:45",
        "Tuesday at half past two": "03-30 12:30",
        "Tuesday at a quarter to five": "03-30 14:45",
        "mañana a las 8 de la tarde": "03-27 19:00",
        "mañana por la tarde a las 8": "03-27 19:00",
        "a las 9 de la mañana del lunes": "03-29 07:00",
        "el lunes al mediodía": "03-29 10:00",
        "Monday at noon": "03-29 10:00",
        "el lunes a las 16h": "03-29 14:00",
        "el lunes a las 9.30": "03-29 07:30",
        "April 6 at 4 p.m.": "04-06 14:00",
        "April 6, 3-4:30pm": "04-06 13:00 14:30",
        "Monday 11 to 1pm": "03-29 09:00 11:00",
        "Monday 10am": "03-29 08:00",
        "el 6 de abril de 10 a 12": "04-06 08:00 10:00",
        "el 6 de abril de 12 a 2": "04-06 10:00 12:00",
        "2027-04-06T16:15": "04-06 14:15",
        "dentro de dos horas": "03-26 10:00",
    },
    "2027-10-29": {  # the clocks go back on the 31st
        "tomorrow at 10am": "10-30 08:00",
        "Monday at 10am": "11-01 09:00",
        "el domingo a las 3 de la madrugada": "10-31 02:00",
        "in 48 hours": "10-31 07:00",
    },
    "2026-12-31": {
        "esta noche a las 11": "12-31 22:00",
        "mañana a las 00:30": "12-31 23:30",
        "today at 6pm Mexico time": "01-01 00:00",
        "el lunes a las 9": "01-04 08:00",
    },
}
UNREAD = """del 21 de diciembre a fin de mes|from Monday until Easter|en Semana Santa|Good Friday
el viernes antes de Navidad
the Friday after next|a week on Friday
next week except Wednesday|los viernes|el 15 de marso|tomorow at 4pm
mejor otro día|tomorrow at 10 her time|tomorrow at 10 CST|tomorrow at 10 UTC+5:30|tomorrow at 10:00 UTC+99
tomorrow at ten to eleven|tomorrow, not at 10"""
PIECES = """del al el de a las y to at from next - / : , 0 1 7 12 29 31 99 2027 9999 febrero may lunes week mañana pm h
in months"""


def context(today="2026-12-23"):
    return OfficeContext(None, job("", now=datetime.combine(date.fromisoformat(today), time(9), MADRID)))


@pytest.mark.parametrize(
    ("today", "phrase", "expected"), [(today, *row) for today, rows in MOMENTS.items() for row in rows.items()]
)
def test_moments(today, phrase, expected):
    for field, text in (("day", phrase), ("time", fold(phrase)), ("day", phrase.upper())):
        when = read_when(context(today), **{field: text})
        [days], clock = when.days, when.clock
        [start], end = (one and moments(days.first, one, when.zone or MADRID) for one in (clock.start, clock.end))
        assert f"{start:%m-%d %H:%M}" + (f" {end[0]:%H:%M}" if end else "") == expected


@pytest.mark.parametrize(
    "phrase", [*UNREAD.replace("\n", "|").split("|"), "30 de febrero", "29/02/2027", "at 25:00", "5pm to 4pm"]
)
def test_what_cannot_be_read_whole_is_asked_about(phrase):
    for field in ("day", "time"):
        with pytest.raises(Interrupted):
            read_when(context(), **{field: phrase})


def test_a_bare_number_is_read_as_its_field_says():
    when = read_when(context(), day="12", time="12", length="45")
    assert (when.day.first, when.clock.start, when.minutes) == (date(2027, 1, 12), time(12), 45)
    assert [read_time(text).start for text in ("1030", "cuarto para las 5")] == [time(10, 30), time(16, 45)]
    assert [read_minutes(text) for text in ("for an hour", "an hour or two", "2 days")] == [60, None, None]


@given(st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=2), max_size=9), st.sampled_from(["", " "]))
def test_any_text_is_read_or_refused(pieces, gap):
    for field in ("day", "time", "length", "zone"):
        with suppress(Interrupted):
            assert all(days.first <= days.last for days in read_when(context(), **{field: gap.join(pieces)}).days)
