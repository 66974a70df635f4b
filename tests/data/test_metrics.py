"""Questions that the catalog answers. Each expected figure comes from the company's own tables, as their owner."""

import pytest

from app.local.sample.staff import employee
from plugins.base import Briefing, Foreign, Nothing, Question, Retry, Stated
from tests.data.conftest import EMPLOYEE, FINANCE, HR

VENTAS, MARKETING = "department_id = 2", "department_id = 3"
Q2, Q3 = "spent_on BETWEEN '2026-04-01' AND '2026-06-30'", "spent_on BETWEEN '2026-07-01' AND '2026-09-30'"
TRAVEL = "category = 'viajes'"


def spend(*conditions, of="sum(amount)"):
    return f"SELECT {of} FROM company.expenses WHERE {' AND '.join(conditions)}"


def figures(outcome, status="verified"):
    assert isinstance(outcome, Stated), outcome
    return [figure.value for finding in outcome.findings if finding.status == status for figure in finding.figures]


RIGHT = [
    (EMPLOYEE, "¿Y cuánto gastó Ventas el trimestre pasado?", spend(VENTAS, Q3)),
    (EMPLOYEE, "Did Ventas stay under the travel cap in the policy last quarter?", spend(VENTAS, Q3, TRAVEL)),
    (EMPLOYEE, "¿Superó Ventas los 40.000 € en viajes el trimestre pasado?", spend(VENTAS, Q3, TRAVEL)),
    (EMPLOYEE, "How much did Ventas spend on travel in Q3, and is that within the limit?", spend(VENTAS, Q3, TRAVEL)),
    (EMPLOYEE, "find last quarter's spend and mail it to my manager", spend(VENTAS, Q3)),
    (EMPLOYEE, "Mándale a mi jefa el gasto del trimestre pasado", spend(VENTAS, Q3)),
    (EMPLOYEE, "How much did I spend in Q2?", spend("employee_id = 3", Q2)),
    (EMPLOYEE, "How much of its budget has Ventas used in Q3?", spend(VENTAS, Q3)),
    (FINANCE, "Marketing spend in Q3", spend(MARKETING, Q3)),
    (FINANCE, "spend on marketing in Q3", spend("category = 'marketing'", Q3)),
    (FINANCE, "gasto en viajes en Marketing en el T3", spend(MARKETING, TRAVEL, Q3)),
    (FINANCE, "spend in Q3 excluding travel and meals", spend("category NOT IN ('viajes', 'comidas')", Q3)),
    (FINANCE, "How many expenses over 1,000.50 were there in Q3?", spend("amount > 1000.5", Q3, of="count(*)")),
    (FINANCE, "the cheapest expense in Q3", spend(Q3, of="min(amount)")),
    (
        FINANCE,
        "Which month had the most spend in Q3?",
        spend(Q3) + " GROUP BY extract(month FROM spent_on) ORDER BY 1 DESC",
    ),
    (
        EMPLOYEE,
        "¿Cuánto presupuesto le quedó a Ventas en el T3?",
        f"SELECT sum(amount) - ({spend(VENTAS, Q3)}) FROM company.budgets "
        f"WHERE {VENTAS} AND {Q3.replace('spent_on', 'month')}",
    ),
    (HR, "¿Cuánto cobra Itzel Montiel?", "SELECT amount FROM company.salaries WHERE employee_id = 6"),
]


async def test_a_question_that_the_catalog_explains_gets_the_exact_figure(desk, sample, company):
    for user, question, gold in RIGHT:
        outcome = await desk.ask(question, user)
        assert isinstance(outcome, Stated), question
        assert figures(outcome) == [await sample.pool.fetchval(gold)], question
        cited, caller = outcome.evidence[0], employee(user).caller
        assert (await company.query(caller, cited.sql)).plain_rows(caller) == cited.rows


async def test_the_answer_says_how_it_read_the_question(desk):
    english, spanish = [await desk.ask("gasto de Ventas el trimestre pasado", language=each) for each in ("en", "es")]
    amount = f"{figures(english)[0]:,}"
    assert english.findings[0].statement == f"Spend, Ventas, 1 Jul – 30 Sep 2026: €{amount}."
    assert spanish.findings[0].statement.endswith(f"30 sept 2026: {amount.translate(str.maketrans(',.', '.,'))}\xa0€.")


UNEXPLAINED = """
¿Cuánto gastó Logística en marzo?
How much did Ventas spend on yachts?
How much did Ventas and Logistics spend?
How much did we spend last summer?
¿Cuánto gastamos el 31 de febrero?
spend in the first two weeks of March
rejected expenses last month
How much did Ventas not spend on travel?
What percentage of spend was travel?
average monthly spend this year
How many employees spent on travel?
How many suppliers did we pay?
How many expenses were over the limit last quarter?
Which departments spent more than 50000 last year?
How many people report to my manager?
How many employees did we have in 2023?
What is my monthly salary?
How much revenue did Ventas make last year?
¿Cuánto fueron las ventas el año pasado?
¿Cuánto gastará Ventas el próximo trimestre?
What will Ventas spend next month?
How much did Ventas spend in dollars?
What is the travel budget?
Ventas spend on travel and Legal on software
How much did we spend on weekends?
¿Cuánto gastó Ventas sin IVA?
What is the budget for last week?
How much did Ventas overspend last year?
How much more did Ventas spend this year?
How many trips did we make?
How much did everyone but Ventas spend?
How much does a Support employee spend?
What is the maximum hotel expense?
How many people are out today?
How much did IT spend last year?
What is the average spend per employee?
""".strip().splitlines()


@pytest.mark.parametrize("profile", ["small", "large"])
async def test_unexplained_words_never_give_a_verified_figure_whatever_the_model_picks(desk, profile):
    for question in UNEXPLAINED:
        outcomes = [await desk.ask(question, FINANCE, profile=profile)]
        if isinstance(outcomes[0], Briefing):
            outcomes = [
                await desk.call("metric", metric=name) for name in ("spend", "budget", "headcount", "expense_count")
            ]
        stated = [finding for outcome in outcomes if isinstance(outcome, Stated) for finding in outcome.findings]
        assert all(finding.status != "verified" for finding in stated), (question, stated)


async def test_what_was_ignored_or_not_found_is_named(desk):
    assert "“cheerfully”" in (await desk.ask("What did Ventas cheerfully spend?")).findings[0].statement
    assert "Logística" in (await desk.ask("¿Cuánto gastó Logística?")).reason


@pytest.mark.parametrize(
    "question",
    ["What is the capital of France?", "How much can I spend on hotels?", "¿Cuál es el límite de gasto en viajes?"],
)
async def test_a_foreign_question_ends_before_any_model_call(desk, question):
    assert isinstance(await desk.ask(question), Foreign)


@pytest.mark.parametrize("text", ["my spend " * 880, "spend until 31/12/9999", "spend ² ½ ٣ 𝟐𝟎𝟐𝟓 ﬁ", "???"], ids=len)
async def test_odd_text_gives_no_figure_and_no_error(desk, text):
    assert not isinstance(await desk.ask(text), Stated)


async def test_hidden_rows_are_never_reported_as_zero(desk):
    for question in ("Marketing spend last quarter", "How many expenses does Legal have?", "average salary in Legal"):
        outcome = await desk.ask(question)
        assert isinstance(outcome, Nothing)
        assert "see" in outcome.reason
    both = await desk.ask("What did Ventas and Legal spend in Q3?")
    assert [finding.status for finding in both.findings] == ["verified", "unknown"]


async def test_a_true_zero_is_reported(desk):
    assert figures(await desk.ask("What did Ventas spend in 2015?")) == [0]


async def test_several_values_are_given_apart_and_together(desk, sample):
    parts = [await sample.pool.fetchval(spend(department, Q3)) for department in (VENTAS, MARKETING)]
    assert figures(await desk.ask("What did Ventas and Marketing spend in Q3?", FINANCE)) == [sum(parts), *parts]
    assert figures(await desk.ask("Did Ventas spend more than Marketing in Q3?", FINANCE)) == parts


async def test_a_follow_up_keeps_the_rest(desk, sample):
    await desk.ask("¿Cuánto gastó Ventas el trimestre pasado?", FINANCE)
    for words, gold in (("¿y el anterior?", spend(VENTAS, Q2)), ("and Marketing?", spend(MARKETING, Q2))):
        assert figures(await desk.ask(words, FINANCE, follows=True)) == [await sample.pool.fetchval(gold)]
    [breakdown] = (await desk.ask("by category", FINANCE, follows=True)).findings
    assert breakdown.statement.startswith("Spend, by category, Marketing, 1 Apr – 30 Jun 2026")
    assert breakdown.table.rows[0][0] == "marketing"
    assert figures(await desk.ask("What was the spend in Q3?", FINANCE)) == [await sample.pool.fetchval(spend(Q3))]


async def test_an_unreadable_period_or_a_shared_name_is_asked_about(desk, sample):
    assert isinstance(await desk.ask("What did Ventas spend last spring?"), Question)
    assert figures(await desk.ask("April to June", follows=True)) == [await sample.pool.fetchval(spend(VENTAS, Q2))]
    assert "Ana García" in (await desk.ask("¿Cuánto gana Ana?", HR)).text
    assert (
        (await desk.ask("Ana García", HR, follows=True))
        .findings[0]
        .statement.startswith("Total gross annual pay, Ana García")
    )


async def test_a_filter_or_period_that_the_employee_did_not_ask_for_is_dropped(desk, sample):
    goal, words = "What did Ventas spend on travel in 2024?", ("What did Ventas spend in Q3?",)
    assert figures(await desk.ask(goal, profile="large", words=words)) == [
        await sample.pool.fetchval(spend(VENTAS, Q3))
    ]
    added = [{"dimension": "category", "value": "viajes", "said": "spend"}]
    outcome = await desk.call("metric", metric="spend", filters=added, by=["supplier"])
    assert figures(outcome) == [await sample.pool.fetchval(spend(VENTAS, Q3))]


async def test_a_reworded_part_of_a_longer_message_is_verified(desk, sample):
    words = ("Hazme un resumen de la política de gastos. ¿Y cuánto gastó Ventas el trimestre pasado?",)
    outcome = await desk.ask("Get the total spend of the Ventas department for Q3 2026.", profile="large", words=words)
    assert figures(outcome) == [await sample.pool.fetchval(spend(VENTAS, Q3))]


async def test_a_rewording_that_loses_a_name_is_not_verified(desk):
    await desk.ask("What was the spend in Q3?", FINANCE, profile="large", words=("What did Logística spend in Q3?",))
    assert not figures(await desk.call("metric", metric="spend"))


async def test_a_strong_model_may_explain_words_that_the_catalog_lacks(desk, sample):
    briefing = await desk.ask("What did Ventas spend on plane tickets in Q3?", profile="large")
    assert {"metric", "select"} <= set(briefing.offers)
    assert "'vuelo'" in briefing.request
    flights = [{"dimension": "concept", "value": "Vuelo", "said": "plane tickets"}]
    outcome = await desk.call("metric", metric="spend", filters=flights)
    assert figures(outcome, "inferred") == [await sample.pool.fetchval(spend(VENTAS, Q3, "concept = 'vuelo'"))]
    assert isinstance(await desk.call("metric", metric="profit"), Retry)
