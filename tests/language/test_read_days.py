"""A phrase is read whole, or not at all."""

from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.language.days import DayRange, ImpossibleDate, Unreadable, read_days, read_list
from plugins.text.words import fold

TODAY = date(2026, 12, 23)  # a Wednesday
FEBRUARY = DayRange(date(2027, 2, 8), date(2027, 2, 10))

# "~" marks a window, "|" another reading.
ALONE = {
    "12": "01-12",
    "the 12th": "01-12",
    "febrero": "~02-01..02-28",
    "March 2027": "~03-01..03-31",
    "from March to May": "~03-01..05-31",
    "03/04": "04-03|03-04",
    "el quince de marzo": "03-15",
    "mañana jueves": "12-24",
    "mañana por la mañana": "12-24 morning",
    "Friday afternoon": "12-25 afternoon",
    "the afternoon of 15 January": "01-15 afternoon",
    "la tarde del viernes 15 de enero": "01-15 afternoon",
    "next week in the morning": "~12-28..01-03 morning",
    "toda la semana que viene": "~12-28..01-03",
    "la semana del 13 de enero": "~01-11..01-17",
    "del 8 al 12 de febrero, ambos incluidos": "02-08..02-12",
    "8-12 feb": "02-08..02-12",
    "8 to 12": "01-08..01-12",
    "Mon 11 Jan - Fri 15 Jan": "01-11..01-15",
    "Thursday and Friday": "12-24..12-25",
    "Tuesday or Thursday next week": "12-29|12-31",
    "a partir del 1 de marzo": "03-01",
    "the last Friday of January": "01-29",
    "el primer lunes de marzo": "03-01",
    "los próximos 7 días": "~12-23..12-30",
    "the rest of the year": "~12-23..12-31",
    "next year": "~01-01..12-31",
    "until Friday": "~12-23..12-25",
    "antes del viernes": "~12-23..12-24",
    "a week before 20 March": "03-13",
    "dos días después del 3 de mayo": "05-05",
    "the day before Friday": "12-24",
    "the day after 5 March": "03-06",
    "el día anterior al 1 de marzo": "02-28",
    "un mes antes del 31 de marzo": "02-28",
    "two days after 03/04": "04-05|03-06",
    "the day after tomorrow": "12-25",
    "until the day before Friday": "~12-23..12-24",
    "this week": "~12-21..12-27",
    "el fin de semana que viene": "~01-02..01-03",
}
NEAR = {
    "el 12": "02-12",
    "hasta el 12": "02-08..02-12",
    "hasta el 2": "02-08..03-02",
    "thursday": "02-11",
    "until Friday": "02-08..02-12",
    "del 15 al 17": "02-15..02-17",
    "Tuesday to Thursday": "02-09..02-11",
    "the 25th": "02-25",
    "5 March": "03-05",
    "tomorrow": "12-24",
    "esa semana": "~02-08..02-14",
    "the week after": "~02-15..02-21",
    "Tuesday of the following week": "02-16",
}


def shown(readings: list[DayRange]) -> str:
    def one(days: DayRange) -> str:
        last = f"..{days.last:%m-%d}" if days.last != days.first else ""
        return f"{'~' * days.window}{days.first:%m-%d}{last} {days.part or ''}".strip()

    return "|".join(map(one, readings))


@pytest.mark.parametrize(("phrase", "expected"), ALONE.items())
def test_a_phrase_is_read(phrase: str, expected: str) -> None:
    for typed in (phrase, fold(phrase).upper()):
        assert shown(read_days(typed, TODAY, language="en")) == expected


@pytest.mark.parametrize(("phrase", "expected"), NEAR.items())
def test_a_phrase_stays_near_the_days_under_discussion(phrase: str, expected: str) -> None:
    assert shown(read_days(phrase, TODAY, language="es", near=FEBRUARY)) == expected


def test_a_day_just_over_the_end_of_the_month_has_two_readings() -> None:
    near = DayRange(date(2027, 1, 29), date(2027, 1, 29))
    assert shown(read_days("el 2", TODAY, language="es", near=near)) == "01-02|02-02"


def test_the_past_is_read_backwards() -> None:
    assert shown(read_days("since Monday", TODAY, language="en", past=True)) == "~12-21..12-23"
    assert read_days("March", TODAY, language="en", past=True)[0].first == date(2026, 3, 1)


@pytest.mark.parametrize(
    "phrase",
    [
        *("", "soon", "Easter", "3 de febreo", "Friday at 10", "los viernes", "every Friday", "Good Friday"),
        *("the two days before Friday", "the week before 5 March", "a day before March", "a week before Easter"),
        *("a week on Friday", "Friday in two weeks", "next week except Friday"),
        *("el 3 y el 10 de marzo", "Monday afternoon to Wednesday", "Monday in March", "two weeks", "Friday until"),
    ],
)
def test_what_is_not_read_whole_is_refused(phrase: str) -> None:
    with pytest.raises(Unreadable):
        read_days(phrase, TODAY, language="en")


@pytest.mark.parametrize("phrase", ["30 February", "12 March 2027 to 8 March 2027", "el 45"])
def test_a_day_that_cannot_be_is_refused(phrase: str) -> None:
    with pytest.raises(ImpossibleDate):
        read_days(phrase, TODAY, language="en")


def test_a_list_keeps_its_days_apart_and_its_half_days() -> None:
    assert shown(read_list("el 3, el 10 y el 17 de marzo", TODAY, language="es")) == "03-03|03-10|03-17"
    [days] = read_list("Monday afternoon to Wednesday morning", TODAY, language="en")
    assert days.halves == ("afternoon", "morning")


@given(st.lists(st.sampled_from(" ".join([*ALONE, *NEAR, "0 99 9999"]).split()), max_size=6), st.booleans())
def test_any_words_give_ordered_days_or_a_refusal(words: list[str], near: bool) -> None:
    with suppress(Unreadable, ImpossibleDate):
        for days in read_days(" ".join(words), TODAY, language="en", near=FEBRUARY if near else None):
            assert days.first <= days.last
