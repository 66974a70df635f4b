from datetime import date
from decimal import Decimal

import pytest
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from app.core.blackboard import Retrieved
from app.core.quotes import locate
from app.evals.planted import CALLER, FAULTS, SOUND, cases
from app.team.checking.sources import Asker
from app.team.checking.verifier import Verifier
from plugins.base import Evidence, Finding
from plugins.language.days.prose import calendar_days, first_date
from plugins.language.detection import detect
from plugins.language.quantities import Quantity, quantities


def rejection(statement, text, *, caller="me", quote=None, **fields):
    evidence = Evidence(kind="document", source="policy.md", text=text)
    fields = {"status": "verified", "author": "model", "evidence": (evidence.id,)} | fields
    finding = Finding(statement=statement, quotes={evidence.id: quote or text}, **fields)
    return Verifier({evidence.id: Retrieved(evidence, caller, "documents")}, "me").check(finding).rejection


@pytest.mark.parametrize("seed", range(3))
def test_code_alone_stops_three_kinds_of_planted_fault_and_no_sound_report(seed):
    planted = list(cases(seed))
    stopped = [case for case in planted if Verifier(case.retrieved, CALLER).check(case.finding).rejection]
    assert len(planted) == 400
    assert [case.finding.statement for case in planted if case.kind in FAULTS[:3] and case not in stopped] == []
    assert [case.finding.statement for case in stopped if case.kind in SOUND] == []


async def test_without_a_judge_no_paraphrase_is_verified():
    case = next(case for case in cases() if case.kind == "negated claim")
    (verdict,) = await Verifier(case.retrieved, CALLER).verify([case.finding])
    assert verdict.rejection == "Only quotes can be verified."


def test_evidence_must_be_this_runs_and_this_callers():
    assert rejection("A rule.", "A rule.") is None
    assert "not retrieved" in rejection("A rule.", "A rule.", caller="someone else")
    assert "not retrieved" in rejection("A rule.", "A rule.", evidence=("made up",))
    assert "no evidence" in rejection("A rule.", "A rule.", evidence=(), author="code")


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("Hotel 120 € and meals 40 €: a total of {120 + 40} €.", None),
        ("Hotel 120 € and meals 40 €: a total of 150 €.", "number 150"),
        ("The total is 160 €.", "number 160"),
        ("Meals are 40%.", "number 40 %"),
        ("It is due on 3 April.", "date"),
        ("It is due on March 3rd.", None),
    ],
)
@pytest.mark.parametrize("status", ["verified", "inferred"])
def test_values_must_be_in_the_evidence_or_worked_out_by_code(statement, reason, status):
    found = rejection(statement, "Hotel: 120 €, meals: 40 €, due el 3 de marzo.", status=status)
    assert found is None if reason is None else reason in found


def test_an_unknown_finding_gives_no_value():
    assert rejection("The parking limit", "", status="unknown") is None
    assert "must not give a value" in rejection("The parking limit is perhaps 20 €", "", status="unknown")


def test_a_quote_grows_to_whole_sentences_and_is_never_found_inside_a_number():
    text = "Hay dietas. No se paga el minibar.\n- Hotel: 120 € o 40.000 pesos"
    assert locate("se paga el minibar", text) == "No se paga el minibar."
    assert locate("20 €", text) is None and locate("o 40", text) is None


@given(st.decimals(min_value=0, max_value=10**9, places=2), st.sampled_from(["es", "en", "fr"]))
def test_an_amount_reads_the_same_in_any_local_format(value, locale):
    assert quantities(f"son {format_decimal(value, locale=locale)} € al mes") == [Quantity(Decimal(value), "EUR")]


@given(st.text(alphabet="0123456789.,-/ €$%mayo", max_size=30))
def test_any_text_supports_itself(text):
    assert all(any(value.matches(other) for other in quantities(text)) for value in quantities(text))
    assert all(1 <= month <= 12 for month, _ in calendar_days(text))


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("cuantos dias me quedan", "es"),
        ("¿y el anterior?", "es"),
        ("Hotel limit?", "en"),
        ("kilometraje coche propio", "es"),
        ("What does the política de gastos say?", "en"),
        ("Escribe a john.smith@example.com que llego tarde", "es"),
    ],
)
def test_the_language_is_the_requests_own(text, language):
    assert detect(text, "en") == detect(text, "es") == language


@pytest.mark.parametrize(
    ("text", "days"),
    [
        *((text, {(5, 3), (5, 14)}) for text in ("del 3 al 14 de mayo", "3 to 14 May", "May 3-14", "3–14 May 2027")),
        ("entre el lunes 3 y el viernes 14 de mayo", {(5, 3), (5, 14)}),
        ("from the 3rd to the 14th of May", {(5, 3), (5, 14)}),
        ("March 3 to 14 May", {(3, 3), (5, 14)}),
        ("May 3 - 14 days", {(5, 3)}),
        ("May 3 until 14:00", {(5, 3)}),
    ],
)
def test_a_stretch_gives_both_its_ends(text, days):
    assert calendar_days(text) == days


def test_a_date_may_be_the_start_of_the_employees_stretch_or_worked_out_from_it():
    evidence = Evidence(kind="document", source="policy.md", text="Ask 15 days ahead.")
    asker = Asker(("I am away 3 to 14 May",), today=date(2027, 3, 24))
    verifier = Verifier({evidence.id: Retrieved(evidence, "me", "documents")}, "me", asker=asker)

    def check(statement):
        return verifier.check(Finding(statement=statement, status="verified", author="model", evidence=(evidence.id,)))

    verdict = check("To start on 3 May, ask by {2027-05-03 - 15 days}.")
    assert (verdict.rejection, verdict.finding.statement) == (None, "To start on 3 May, ask by 18 April 2027.")
    assert verdict.finding.working == ("3 May 2027 − 15 days = 18 April 2027",)
    assert "date" in check("Ask by 15 April.").rejection


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("mar 5 ene 2027", {(1, 5)}),
        ("8 January 10:00", {(1, 8)}),
        ("7 may be away", set()),
        ("Fecha:2027-01-05", {(1, 5)}),
    ],
)
def test_a_weekday_an_hour_or_a_verb_makes_no_second_date(text, days):
    assert calendar_days(text) == days


@pytest.mark.parametrize(
    "text", ["On 3 June I will be away", "June 3: submit the form", "as at 3 June 2025", "You may first ask on 3 June"]
)
def test_the_words_around_a_date_do_not_hide_it(text):
    assert calendar_days(text) == {(6, 3)}


@pytest.mark.parametrize("text", ["Effective at 15 March 2026", "Version 2 March 15, 2026", "2026-03-15T10:00"])
def test_a_documents_date_is_found_beside_other_numbers(text):
    assert first_date(text).isoformat() == "2026-03-15"
