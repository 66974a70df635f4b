from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.team.checking.arithmetic import BY_ZERO, MIXED, BadSum, Calculator, Unworkable
from app.team.checking.dated import Calendar
from plugins.language.quantities import quantities

KNOWN = quantities(
    "52 euros; 45 €; 340 km; 0,26 €; 18 €; 10 %; 48.000 €; 3 noches; 130 €; 20 días; 5 días; 0 €; 90 USD; 900 MXN; "
    "dos hijos; 42 €; 1.250,50 €; 30k"
)


def work(statement, language="en"):
    return Calculator(KNOWN, language).work(statement)


@pytest.mark.parametrize(
    ("statement", "text", "working"),
    [
        ("€{52 - 45} over", "€7 over", "€52 − €45 = €7"),
        ("{52 € − 45 €} over", "€7 over", "€52 − €45 = €7"),
        ("{340 * 0.26 + 18}", "€106.40", "340 × €0.26 + €18 = €106.40"),
        ("{48000 * 10%}", "€4,800", "€48,000 × 10% = €4,800"),
        ("{48,000 * 0.1} euros", "4,800 euros", "€48,000 × 10% = €4,800"),
        ("{48000 * 10 / 100}", "€4,800", "€48,000 × 10 ÷ 100 = €4,800"),
        ("{42 * (1 + 2)} a month", "€126 a month", "€42 × (1 + 2) = €126"),
        ("{20 - 5} days", "15 days", "20 − 5 = 15"),
        ("up {(52 - 45) / 45 * 100}%", "up 15.6%", "(€52 − €45) ÷ €45 × 100 = 15.6%"),
        ("{abs(45 - 52)}", "€7", "|€45 − €52| = €7"),
        ("{1250.5 / 12}", "€104.21", "€1,250.50 ÷ 12 = €104.21"),
        ("Yes {48000 > 30k}.", "Yes.", "€48,000 > 30,000"),
        ("No{not (45 > 52)}.", "No.", "€45 ≤ €52"),
    ],
)
def test_a_sum_gives_way_to_its_result_and_leaves_its_working(statement, text, working):
    assert (work(statement).text, work(statement).working) == (text, (working,))


def test_a_result_is_written_as_the_language_writes_it():
    assert work("Son {340 * 0,26 + 1.250,50} €.", "es").text == "Son 1.338,90 €."
    assert work("Son {3 * 130}.", "es").text == "Son 390\u00a0€."


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("{53 - 45}", "number 53"),
        ("{52 + 100}", "number 100"),
        ("{12 * 100}", "no number from the sources"),
        ("{45 > 52}", "In fact €45 ≤ €52"),
        ("{52 - 45} days", "not in days"),
        ("${52 - 45}", "not in \\$"),
        ("{42 * (" + "1 + " * 6 + "1)}", "6 at most"),
        ("{42 * (" + "1.0 + " * 6 + "01)}", "6 at most"),
        ("{52 ** 45}", "not a sum"),
        ("{len(52)}", "not a sum"),
        ("{" + "48000 * " * 9 + "1}", None),
        ("{" + "52 + " * 100 + "1}", "too long"),
    ],
)
def test_what_is_not_true_arithmetic_on_known_numbers_is_refused(statement, reason):
    with pytest.raises((BadSum, Unworkable), match=reason):
        work(statement)


@pytest.mark.parametrize(
    ("statement", "reason"),
    [("{52 / 0}", BY_ZERO), ("{90 - 45}", MIXED), ("{900 > 90}", MIXED), ("{340 + 18}", MIXED), ("{90 / 45}", MIXED)],
)
def test_some_figures_do_not_exist(statement, reason):
    with pytest.raises(Unworkable) as caught:
        work(statement)
    assert caught.value.reason == reason


@given(st.lists(st.sampled_from([*"+-*/()<>=%.,€{} ", "52", "0", "1", "10", "340", "abs", "not ", "n0", "x"])))
def test_any_text_is_worked_out_or_refused(pieces):
    try:
        worked = work("{" + "".join(pieces) + "}")
    except (BadSum, Unworkable) as refusal:
        assert str(refusal)
    else:
        assert all(any(sign in line for sign in "=<>≤≥≠") for line in worked.working)


SAID = "Me voy del 3 al 14 de mayo, o 3 semanas desde mañana. Ayer trabajé de 9 a 17:30."
RULE = "Ask 15 days or 2 months ahead, by 31 March. You have 20 days. The night shift is 22:00-06:00."


def reckon(statement, language="en"):
    calendar = Calendar(RULE, (SAID,), date(2027, 3, 24))
    return Calculator(quantities(f"{SAID} {RULE}"), language, calendar=calendar).work(statement)


@pytest.mark.parametrize(
    ("statement", "text", "working"),
    [
        ("{weekdays(2027-05-03, 2027-05-14)} days", "10 days", "weekdays (3 May 2027 to 14 May 2027) = 10"),
        ("{20 - weekdays(today, 2027-03-31)}", "14", "20 − weekdays (24 March 2027 to 31 March 2027) = 14"),
        ("{days('2027-05-03', '2027-05-14')} nights", "11 nights", "days (3 May 2027 to 14 May 2027) = 11"),
        ("{weekdays(3 weeks)} days", "15 days", "3 weeks × 5 = 15"),
        ("{2027-05-03 - 15 days}", "18 April 2027", "3 May 2027 − 15 days = 18 April 2027"),
        ("{2027-05-03 - 15 weekdays}", "12 April 2027", "3 May 2027 − 15 weekdays = 12 April 2027"),
        ("{2027-03-25 + 3 weeks}", "15 April 2027", "25 March 2027 + 3 weeks = 15 April 2027"),
        ("{2027-03-31 - 1 month}", "28 February 2027", "31 March 2027 − 1 month = 28 February 2027"),
        ("{hours(09:00, 17:30)} hours", "8.5 hours", "hours (09:00 to 17:30) = 8.5"),
        ("{hours(22:00, 06:00)}", "8", "hours (22:00 to 06:00) = 8"),
        ("Late{2027-05-03 - 2 months < today}", "Late", "3 May 2027 − 2 months < 24 March 2027"),
    ],
)
def test_code_does_the_calendar(statement, text, working):
    assert (reckon(statement).text, reckon(statement).working) == (text, (working,))


def test_a_date_is_written_in_the_language():
    assert reckon("El {2027-05-03 - 15 días}.", "es").text == "El 18 de abril de 2027."


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("{weekdays(2027-05-04, 2027-05-14)}", "date 2027-05-04"),
        ("{days(2027-05-03, 2031-05-14)}", "date 2031-05-14"),
        ("{days(2027-05-14, 2027-05-03)}", "is before"),
        ("{2027-05-03 - 16 days}", "16 days"),
        ("{2027-05-03 - 15 weeks}", "15 weeks"),
        ("{weekdays(7 weeks)}", "7 weeks"),
        ("{hours(08:00, 17:30)}", "time 08:00"),
        ("{hours(09:00, 17:30)} days", "not in days"),
        ("{2027-05-03 * 2}", "not a sum"),
        ("{2027-05-03 > 20}", "not a sum"),
        ("{2027-02-30 + 1 day}", "not a sum"),
        ("{today" + " + 1 day" * 7 + "}", "6 at most"),
    ],
)
def test_the_calendar_starts_only_from_what_was_given(statement, reason):
    with pytest.raises(BadSum, match=reason):
        reckon(statement)
