"""Day and time phrases, each also typed without accents and in capitals."""

from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.language.dates import ImpossibleDate, find_days, find_length
from plugins.language.lengths import find_minutes
from plugins.language.times import find_times, moments
from plugins.language.words import fold
from plugins.office.timing import read_when

MADRID = ZoneInfo("Europe/Madrid")

# "~" marks a window, "|" a second reading.
DAYS = {
    "2026-12-23": {  # a Wednesday
        "hoy": "2026-12-23",
        "Nochebuena": "2026-12-24",
        "New Year's Eve": "2026-12-31",
        "Christmas Day 2027": "2027-12-25",
        "de Nochebuena hasta Reyes": "2026-12-24..2027-01-06",
        "del 28 a Nochevieja": "2026-12-28..2026-12-31",
        "28 December next year": "2027-12-28",
        "los últimos 3 días": "~2026-12-20..2026-12-23",
        "mañana": "2026-12-24",
        "pasado mañana": "2026-12-25",
        "the day after tomorrow": "2026-12-25",
        "esta mañana": "2026-12-23 morning",
        "mañana por la mañana": "2026-12-24 morning",
        "mañana por la tarde": "2026-12-24 afternoon",
        "el lunes por la mañana": "2026-12-28 morning",
        "la tarde del miércoles": "2026-12-30 afternoon",
        "Friday afternoon": "2026-12-25 afternoon",
        "this Friday": "2026-12-25",
        "next Friday": "2026-12-25|2027-01-01",
        "next Tuesday": "2026-12-29",
        "el próximo martes": "2026-12-29",
        "el sábado que viene": "2026-12-26",
        "el viernes de la semana que viene": "2027-01-01",
        "Friday next week": "2027-01-01",
        "next week on Thursday": "2026-12-31",
        "el lunes pasado": "2026-12-21",
        "dentro de diez días": "2027-01-02",
        "in two weeks": "2027-01-06",
        "3 days ago": "2026-12-20",
        "el 5 de enero": "2027-01-05",
        "el primero de mayo": "2027-05-01",
        "January 5th": "2027-01-05",
        "the 5th of January 2028": "2028-01-05",
        "Feb. 29, 2028": "2028-02-29",
        "el día 4": "2027-01-04",
        "on the 31st": "2026-12-31",
        "el miércoles 6 de enero": "2027-01-06",
        "Tuesday 6 January": "2027-01-06|2027-01-05",
        "2027-02-01": "2027-02-01",
        "31/12": "2026-12-31",
        "12/31/2026": "2026-12-31",
        "03/04/2027": "2027-04-03|2027-03-04",
        "15.01.2027": "2027-01-15",
        "del 28 de diciembre al 5 de enero": "2026-12-28..2027-01-05",
        "from Dec 28 to Jan 5": "2026-12-28..2027-01-05",
        "del 28 al 5 de enero": "2026-12-28..2027-01-05",
        "December 28 to the 5th": "2026-12-28..2027-01-05",
        "del 28 de diciembre al 5 de enero de 2028": "2027-12-28..2028-01-05",
        "28/12 - 05/01": "2026-12-28..2027-01-05",
        "March 3-7": "2027-03-03..2027-03-07",
        "3–7 March": "2027-03-03..2027-03-07",
        "entre el 4 y el 8 de enero": "2027-01-04..2027-01-08",
        "los días 3, 4 y 5 de marzo": "2027-03-03..2027-03-05",
        "el 3 y el 10 de marzo": "2027-03-03 2027-03-10",
        "de lunes a miércoles": "2026-12-28..2026-12-30",
        "Monday through Friday next week": "2026-12-28..2027-01-01",
        "desde mañana hasta el 2 de enero": "2026-12-24..2027-01-02",
        "la semana que viene": "~2026-12-28..2027-01-03",
        "la próxima semana": "~2026-12-28..2027-01-03",
        "the week after next": "~2027-01-04..2027-01-10",
        "la semana del 13 de enero": "~2027-01-11..2027-01-17",
        "the first week of January": "~2027-01-04..2027-01-10",
        "next month": "~2027-01-01..2027-01-31",
        "en marzo": "~2027-03-01..2027-03-31",
        "in May": "~2027-05-01..2027-05-31",
        "a finales de febrero": "~2027-02-21..2027-02-28",
        "la segunda quincena de agosto": "~2027-08-16..2027-08-31",
    },
    "2026-12-31": {"tomorrow": "2027-01-01", "el jueves": "2027-01-07", "esta semana": "~2026-12-28..2027-01-03"},
    "2027-01-31": {"in a month": "2027-02-28", "el 30": "2027-03-30"},
}

# Said in Madrid at 09:00 on the day; the start, and the end if there is one, in UTC.
MOMENTS = {
    "2027-03-26": {  # the clocks go forward on the 28th, and in New York already have
        "mañana a las 10": "03-27 09:00",
        "a las 10 de mañana": "03-27 09:00",
        "el lunes a las 10": "03-29 08:00",
        "Sunday at 1:30am": "03-28 00:30",
        "Sunday at 3am": "03-28 01:00",
        "el domingo de 01:00 a 04:00": "03-28 00:00 02:00",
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
MINUTES = {
    "media hora": 30, "half an hour": 30, "hora y media": 90, "an hour and a half": 90, "45 min": 45, "1h30": 90,
    "a 15-minute call": 15, "tres cuartos de hora": 45, "1,5 horas": 90, "2 hours and 10 minutes": 130,
    "a las 5 h": None, "in two hours": None,
}  # fmt: skip
LENGTHS = {
    "tres días": "3", "two weeks": "10", "medio día": "0.5", "half a day": "0.5", "día y medio": "1.5",
    "5 working days": "5", "un par de días": "2", "una semana dentro de un mes": "5", "in two weeks": None,
}  # fmt: skip


def rows(table):
    return [(today, phrase, expected) for today, phrases in table.items() for phrase, expected in phrases.items()]


def typed(phrase):
    return phrase, fold(phrase), phrase.upper()


def written(days):
    text = "~" * days.window + str(days.first) + f"..{days.last}" * (days.first != days.last)
    return text + f" {days.part}" * bool(days.part) + (f"|{written(days.other)}" if days.other else "")


@pytest.mark.parametrize(("today", "phrase", "expected"), rows(DAYS))
def test_days(today, phrase, expected):
    for text in typed(phrase):
        assert " ".join(map(written, find_days(text, date.fromisoformat(today)))) == expected


@pytest.mark.parametrize(("today", "phrase", "expected"), rows(MOMENTS))
def test_moments(today, phrase, expected):
    for text in typed(phrase):
        when = read_when(text, datetime.combine(date.fromisoformat(today), time(9), MADRID), "en")
        [days], [clock] = when.days, when.clocks
        [start], end = (one and moments(days.first, one, when.zone or MADRID) for one in (clock.start, clock.end))
        assert f"{start:%m-%d %H:%M}" + (f" {end[0]:%H:%M}" if end else "") == expected


@pytest.mark.parametrize(("phrase", "expected"), MINUTES.items())
def test_minutes(phrase, expected):
    assert {find_minutes(text) for text in typed(phrase)} == {expected}


@pytest.mark.parametrize(("phrase", "expected"), LENGTHS.items())
def test_lengths_in_working_days(phrase, expected):
    assert {(found := find_length(text)) and found.working_days for text in typed(phrase)} == {
        expected and Decimal(expected)
    }


@pytest.mark.parametrize(
    "text", ["May I take 3 days?", "el 20% de 1.250,50 €", "soporte 24/7", "ticket 4821", "por la mañana", "1/2 day"]
)
def test_other_numbers_are_not_days(text):
    assert find_days(text, date(2026, 12, 23)) == []


@pytest.mark.parametrize(
    "text", ["30 de febrero", "2027-13-01", "29/02/2027", "del 10 de marzo al 5 de marzo", "at 25:00", "5pm to 4pm"]
)
def test_what_cannot_be_is_refused_in_its_own_words(text):
    with pytest.raises(ImpossibleDate) as caught:
        read_when(text, datetime(2026, 12, 23, tzinfo=MADRID), "es")
    assert caught.value.words in text and caught.value.words in caught.value.say("es")


UNREAD = """del 21 de diciembre a fin de mes|from Monday until Easter|en Semana Santa|Good Friday
el viernes antes de Navidad
the day after 4 March|the Friday after next|a week on Friday|el último viernes de enero|the last day of February
the twenty-first of March|el veinte de enero|next week except Wednesday|los viernes|el 15 de marso|tomorow at 4pm
mejor otro día|tomorrow at 10 her time|tomorrow at 10 CST|tomorrow at 10 UTC+5:30|mañana a las 3 y 20
tomorrow at ten to five|tomorrow, not at 10"""


@pytest.mark.parametrize("phrase", UNREAD.replace("\n", "|").split("|"))
def test_words_that_would_be_misread_are_asked_about(phrase):
    for text in typed(phrase):
        with pytest.raises(ImpossibleDate, match="not sure which") as caught:
            read_when(text, datetime(2026, 12, 23, tzinfo=MADRID), "en")
        assert caught.value.words in fold(phrase)


@pytest.mark.parametrize(
    "text",
    [
        "mañana, por Navidad",
        "tomorrow, about the Christmas Eve rota",
        "mañana con Ana Reyes",
        "tomorrow after 2 reviews",
        "tomorrow, before Friday's launch",
        "why not tomorrow",
    ],
)
def test_a_reason_or_a_name_casts_no_doubt_on_a_day(text):
    when = read_when(text, datetime(2026, 12, 23, tzinfo=MADRID), "en")
    assert ([written(days) for days in when.days], when.clocks) == (["2026-12-24"], ())


def test_a_skipped_time_is_refused_and_a_repeated_one_has_two_readings():
    with pytest.raises(ImpossibleDate, match="clocks go forward"):
        moments(date(2027, 3, 28), time(2, 30), MADRID)
    assert moments(date(2027, 10, 31), time(2, 30), MADRID) == [
        datetime(2027, 10, 31, h, 30, tzinfo=UTC) for h in (0, 1)
    ]


def test_language_and_direction_settle_a_reading():
    today = date(2026, 12, 23)
    assert written(find_days("03/04", today, language="es")[0]) == "2027-04-03"
    assert [written(one) for one in find_days("el lunes o el 5 de enero", today, past=True)] == [
        "2026-12-21",
        "2026-01-05",
    ]
    assert len(find_days("from Tuesday to Thursday", today, join=False)) == 2
    assert find_times("at 7")[0].other == time(19)


@given(st.dates(date(2024, 1, 1), date(2040, 1, 1)), st.integers(0, 300), st.integers(0, 60))
def test_a_range_without_years_reads_back(today, ahead, length):
    first, last = today + timedelta(ahead), today + timedelta(ahead + length)
    [found] = find_days(f"from {first.day} {first:%B} to {last:%B} {last.day}", today)
    assert (found.first, found.last) == (first, last)


PIECES = """del al el de a las y to at from next - / : , 0 1 7 12 29 31 99 2027 9999 febrero may lunes week mañana pm h
in months"""


@given(st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=2), max_size=9), st.sampled_from(["", " "]))
def test_any_text_is_read_or_refused(pieces, gap):
    with suppress(ImpossibleDate):
        when = read_when(gap.join(pieces), datetime(2026, 12, 23, tzinfo=MADRID), "en")
        assert all(days.first <= days.last for days in when.days)
