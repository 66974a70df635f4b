from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.language.periods import Calendar, Period, months_from

TODAY = date(2026, 11, 18)
CASES = {
    "2026-07-01 2026-09-30": "el trimestre pasado|last quarter's|el último trimestre|Q3|T3 de 2026|3T"
    "|trimestre 3|2026-Q3"
    "|the third quarter|tercer trimestre de este año|de julio a septiembre|between July and September|Jul–Sep 2026",
    "2026-04-01 2026-06-30": "hace dos trimestres|the quarter before last|2 quarters ago|el 2º trimestre",
    "2025-10-01 2025-12-31": "el último trimestre de 2025|the last quarter of last year|Q4 2025",
    "2025-01-01 2025-06-30": "H1 2025|primer semestre del año pasado|the first half of 2025|enero a junio de 2025",
    "2025-01-01 2025-12-31": "2025|last year|el año pasado|FY25|the 2025 fiscal year"
    "|ejercicio 2025|last fiscal year|el ejercicio anterior",
    "2026-01-01 2026-11-18": "YTD|year to date|en lo que va de año|so far this year"
    "|since January|desde principios de año",
    "2026-05-01 2026-05-31": "in May|en mayo|05/2026|2026-05|last May|el mes de mayo",
    "2025-12-01 2025-12-31": "diciembre|December last year|dic. 2025",
    "2025-11-01 2025-11-30": "last November|noviembre del año pasado",
    "2026-11-09 2026-11-15": "la semana pasada|last week|del 9 al 15 de noviembre|November 9-15|9/11/2026 - 15/11/2026",
    "2026-10-20 2026-11-18": "los últimos 30 días|the past thirty days",
    "2026-08-19 2026-11-18": "the last 3 months|los tres últimos meses",
    "2026-08-01 2026-10-31": "the last 3 full months|últimos 3 meses completos",
    "2025-11-19 2026-11-18": "el último año|the past year|the last twelve months",
    "2025-11-01 2026-02-28": "de noviembre a febrero|from November 2025 to February|November to February 2026",
    "2026-01-01 2026-12-31": "this year|from January to December|este ejercicio",
    "2026-11-17 2026-11-17": "ayer|on 17 November|Nov 17th, 2026|2026-11-17",
    "None 2024-12-31": "antes de 2025|until 2024",
    "2026-04-01 None": "after March",
}


def read(text, today=TODAY, **settings):
    return [f"{found.period.first} {found.period.last}" for found in Calendar(today, **settings).find(text)]


@pytest.mark.parametrize(("text", "days"), [(text, days) for days, texts in CASES.items() for text in texts.split("|")])
def test_a_period_is_read(text, days):
    assert read(f"gasto {text}?") == [days]


@pytest.mark.parametrize(
    "text",
    [
        "May I see it",
        "more than 2000",
        "2000 euros",
        "31 de febrero",
        "from 2026 to 2024",
        "last summer",
        "el anterior",
    ],
)
def test_what_is_not_surely_a_period_is_left_alone(text):
    assert read(text) == []


def test_listed_periods_share_the_last_one_s_year():
    assert read("en enero y marzo de 2024") == ["2024-01-01 2024-01-31", "2024-03-01 2024-03-31"]


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("¿y el anterior?", "2026-04-01 2026-06-30"),
        ("and the quarter before?", "2026-04-01 2026-06-30"),
        ("¿y el trimestre anterior?", "2026-04-01 2026-06-30"),
        ("and the next one", "2026-10-01 2026-12-31"),
        ("el mismo periodo del año pasado", "2025-07-01 2025-09-30"),
    ],
)
def test_a_follow_up_counts_from_the_previous_period(text, days):
    assert read(text, previous=months_from(date(2026, 7, 1), 3)) == [days]


def test_quarters_follow_the_fiscal_year_and_calendar_years_do_not():
    assert read("FY2026", fiscal_start=4) == ["2025-04-01 2026-03-31"]
    assert read("Q1", fiscal_start=4) == ["2026-04-01 2026-06-30"]
    assert read("last quarter", fiscal_start=2) == ["2026-08-01 2026-10-31"]
    assert read("last year", fiscal_start=4) == ["2025-01-01 2025-12-31"]


def test_a_period_is_labelled_in_both_languages():
    quarter = months_from(date(2026, 7, 1), 3)
    assert quarter.label("en") == "1 Jul – 30 Sep 2026"
    assert Period(date(2025, 12, 1), None).label("es") == "desde el 1 dic 2025"


@given(
    st.dates(date(2000, 1, 1), date(2090, 1, 1)),
    st.sampled_from(["week", "month", "quarter", "year", "fiscal year"]),
    st.integers(1, 12),
)
def test_the_last_unit_ends_the_day_before_this_one_starts(today, unit, fiscal_start):
    last, this = (found.period for found in Calendar(today, fiscal_start).find(f"last {unit} and this {unit}"))
    assert last.last + timedelta(1) == this.first <= today <= this.last
    assert this.shifted(-1) == last


@given(
    st.lists(
        st.sampled_from(
            [word for texts in CASES.values() for word in texts.replace("|", " ").split()] + ["0", "9999", "0000-00"]
        )
    )
)
def test_any_jumble_gives_ordered_periods_or_none(words):
    for found in Calendar(TODAY).find(" ".join(words)):
        assert (found.period.first or date.min) <= (found.period.last or date.max)


@pytest.mark.parametrize("phrase", ["early March", "last summer", "the first two weeks of March", "not 2024", ""])
def test_a_phrase_is_read_whole_or_not_at_all(phrase):
    assert Calendar(TODAY).read(phrase) == []


def test_a_phrase_may_have_articles_and_count_from_the_previous_period():
    calendar = Calendar(TODAY, previous=months_from(date(2025, 1, 1), 12))
    assert calendar.read("durante el 2024") == calendar.read("the year before") == [months_from(date(2024, 1, 1), 12)]
    assert calendar.read("this year so far")[0].last == TODAY
