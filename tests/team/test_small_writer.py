"""The writer of the `small` profile, given its findings directly."""

from datetime import UTC, datetime
from decimal import Decimal

import httpx2
import pytest

from app.core.budget import Budget
from app.core.roster import Limits
from app.core.turn import TURN, Turn, bound
from app.kernel.chat_service import ChatService
from app.local.sample.staff import employee
from app.small.writer import ChoosingWriter
from plugins.base import Evidence, Figure, Finding, Table
from tests.support.team import ScriptedModel

MEALS = "Meals are refunded up to 45 € per person."
HOTELS = "Hotels are refunded up to 130 € per night."
CAP = "Travel is capped at 40.000 € per department."
MILEAGE = "Driving is paid at 0,26 € per kilometre."


class Bench:
    def __init__(self, text, *choices, language="en"):
        self.model = ScriptedModel().says("writer", *({"choice": choice} for choice in choices))
        self.writer = ChoosingWriter(ChatService.over(self.model.models("small").supervisor))
        ids = {"run_id": "r", "conversation_id": "c", "caller": employee().caller}
        self.turn = Turn(**ids, text=text, language=language, now=datetime.now(UTC), budget=Budget(Limits()))

    def cite(self, evidence, **fields):
        self.turn.board.add_evidence(evidence, self.turn.caller.id, "specialist", 1)
        return Finding(**{"status": "verified", "evidence": (evidence.id,)} | fields)

    def finding(self, source):
        """A quote, or a query's figures, each as its label, value and unit."""
        if isinstance(source, str):
            passage = Evidence(kind="document", source="rules.md", text=f"{source} Keep the receipt.", excerpt=source)
            return self.cite(passage, statement=source, author="quote")
        figures = tuple(Figure(label=label, value=Decimal(value), unit=unit) for label, value, unit in source)
        return self.cite(Evidence(kind="query", source="spend"), statement=f"{figures[0].label}.", figures=figures)

    async def answer(self, findings=(), previous=(), asked=False):
        with bound(TURN, self.turn):
            return await self.writer.answer(self.turn, findings, previous, self.turn.text, asked=asked)

    async def holds(self, condition, *sources):
        with bound(TURN, self.turn):
            return await self.writer.holds(self.turn, condition, list(map(self.finding, sources)))


SPEND = [("Spend", 31500, "EUR")]


@pytest.mark.parametrize(
    ("text", "sources", "choice", "statement"),
    [
        ("Dinner on 3 May was 52 euros", [MEALS], "52 euros vs 45 €", "€52 is €7 over the limit of “45 € per person”."),
        ("I drove 340 km", [MILEAGE], "340 km x 0,26 €", "340 km at “0,26 € per kilometre” comes to €88.40."),
        ("340 km, and 18 € in tolls", [MILEAGE], "340 km x 0,26 € + 18 €", "With the other €18, €106.40."),
        ("420 € for 3 nights?", [HOTELS], "420 € vs 130 €", "€420 in all is €30 over the limit of €390 (3 nights at"),
        ("3 nights at 150 € a night?", [HOTELS], "150 € vs 130 €", "€150 is €20 over the limit"),
        ("150 a night for 3 nights", [HOTELS], "150 vs 130 €", "For 3 nights, that is €60."),
        ("Dinner for 4 was 200 €", [MEALS], "200 € vs 45 €", "€200 in all is €20 over the limit of €180"),
        ("There will be 6 of us", [MEALS], "6 x 45 €", "comes to €270."),
        ("340 km, and 18 in tolls", [MILEAGE], "340 km x 0,26 € + 18", "With the other €18, €106.40."),
        ("I spent 300 and 50", ["You get 500 € a year."], "300 + 50 vs 500 €", "with €150 to spare."),
        ("My bonus?", ["It is up to 10 %.", [("Pay", 41000, "EUR")]], "10 % of €41,000", "(Pay) is €4,100."),
        ("Under the cap?", [CAP, SPEND], "€31,500 vs 40.000 €", "with €8,500 to spare."),
        ("Over 30k?", [SPEND], "€31,500 vs 30k", "€31,500 (Spend) is €1,500 more than €30,000."),
        ("Up?", [SPEND, [("Before", 30000, "EUR")]], "€31,500 vs €30,000", "(Before). The difference is 5%."),
        ("Away for 25 days?", ["The most is 20 days."], "25 days vs 20 days", "25 days is 5 days more than 20 days."),
    ],
)
async def test_the_model_picks_a_sum_and_code_words_it(text, sources, choice, statement):
    bench = Bench(text, choice)
    findings = list(map(bench.finding, sources))
    (opening,) = await bench.answer(findings, asked=True)
    assert statement in opening.statement and opening.status == "verified" and opening.working
    assert set(opening.evidence) == {key for finding in findings for key in finding.evidence}


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("What is the meal limit in 2026?", MEALS),
        ("Spend in the last 6 months", SPEND),
        ("Sum of expenses over 500 €", [("Spend over €500", 9000, "EUR")]),
    ],
)
async def test_with_no_sure_sum_there_is_no_call_and_no_sentence(text, source):
    bench = Bench(text)
    assert await bench.answer([bench.finding(source)]) == [] and not bench.model.requests


@pytest.mark.parametrize("choice", ["none", "52 € x 45 €", "52 € vs 99 €"])
async def test_any_other_choice_says_nothing(choice):
    bench = Bench("It was 52 €", choice)
    bench.model.says("writer", '"none"')
    assert await bench.answer([bench.finding(MEALS)]) == []


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ("(150 - 130) * 3", ["By my reckoning: (€150 − €130) × 3 = €60."]),
        ("150 * 3", []),
        ("130 * 4", []),
        ("none", []),
    ],
)
async def test_a_sum_that_the_model_sets_out_uses_a_rule_and_known_numbers_and_gets_no_tick(reply, said):
    bench = Bench("3 nights, 150 € each")
    bench.model.says("writer", f'"{reply}"')
    opening = await bench.answer([bench.finding(HOTELS)])
    assert [(each.statement, each.status) for each in opening] == [(text, "inferred") for text in said]


async def test_another_currency_gets_the_reason():
    bench = Bench("It was 52 dollars", "52 dollars vs 45 €")
    (opening,) = await bench.answer([bench.finding(MEALS)])
    assert opening.status == "unknown" and "different units or currencies" in opening.statement


@pytest.mark.parametrize(
    ("spent", "truncated", "said"),
    [("€43,000", False, ": Sales (€43,000)."), ("€9", False, "None is over"), ("€9", True, "rows are missing")],
)
async def test_the_rows_over_a_limit_are_named(spent, truncated, said):
    bench = Bench("Who went over the cap?", "each row vs 40.000 €")
    table = Table(columns=("Department", "Spend"), rows=(("Sales", spent), ("Legal", "€900")))
    listed = bench.cite(Evidence(kind="query", source="spend", truncated=truncated), statement="Spend:", table=table)
    (opening,) = await bench.answer([bench.finding(CAP), listed], asked=True)
    assert said in opening.statement


@pytest.mark.parametrize(
    ("text", "choices", "said"),
    [
        ("why?", [], [f"{MEALS} Keep the receipt.", f"{HOTELS} Keep the receipt."]),
        ("is that per day?", ["explain"], [f"{MEALS} Keep the receipt.", f"{HOTELS} Keep the receipt."]),
        ("más corto", [], [MEALS]),
        ("en alemán", ["none"], []),
    ],
)
async def test_the_previous_answer_is_widened_or_cut_and_never_reworded(text, choices, said):
    bench = Bench(text, *choices)
    opening = await bench.answer(previous=[bench.finding(MEALS), bench.finding(HOTELS)])
    assert [finding.statement for finding in opening] == said and len(bench.model.requests) == len(choices)


BUDGET = [("Left", -50, "EUR"), ("Budget", 900, "EUR"), ("Spend", 950, "EUR"), ("% Spend", 106, "%")]


@pytest.mark.parametrize(
    ("condition", "source", "choice", "met"),
    [
        ("if it is over 30k", SPEND, "Spend > 30k", True),
        ("if it is under 30k", SPEND, "Spend < 30k", False),
        ("if it is over budget", BUDGET, "Spend > Budget", True),
        ("if I have days left", [("Available", 0, "days"), ("Taken", 23, "days")], "Available > 0", False),
        ("if it is over 30 dollars", SPEND, "Spend > 30 dollars", None),
        ("if it is over 30k", SPEND, "none", None),
        ("if it is over budget", SPEND, "Spend > 0", None),
    ],
)
async def test_a_condition_is_a_comparison_that_code_evaluates(condition, source, choice, met):
    bench = Bench(f"Mail Rosa {condition}", choice)
    result = await bench.holds(condition, source)
    assert result.met is met and bool(result.finding) == (met is not None) == (not result.reason)
    assert not any("31,500" in request.text for request in bench.model.requests)


@pytest.mark.parametrize(("odds", "met"), [(3, True), (-3, False), (0.2, None)])
async def test_a_condition_with_no_number_holds_only_if_the_model_has_made_up_its_mind(odds, met):
    bench = Bench("Mail Rosa if meals are refunded")
    openings = [{"token": "true", "logprob": odds - 4}, {"token": "false", "logprob": -4}]
    choice = {"message": {"content": "true"}, "logprobs": {"content": [{"top_logprobs": openings}]}}
    bench.model.says("writer", httpx2.Response(200, json={"choices": [choice]}))
    result = await bench.holds("if meals are refunded", MEALS)
    assert result.met is met and (met is None or result.finding.status == "inferred")


async def test_a_threshold_that_the_employee_never_gave_settles_nothing():
    bench = Bench("Mail Rosa if it is high")
    assert (await bench.holds("over 30k", SPEND)).met is None and not bench.model.requests
