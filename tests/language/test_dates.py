"""Day and time phrases, each also typed without accents and in capitals."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.language.days import ImpossibleDate, find_days
from plugins.language.lengths import find_length, find_minutes
from plugins.language.times import find_times, moments
from plugins.text.words import fold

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
