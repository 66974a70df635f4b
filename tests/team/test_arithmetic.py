import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.team.answering.arithmetic import BY_ZERO, MIXED, BadSum, Calculator, Unworkable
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
