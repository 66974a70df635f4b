"""The help for a weak model. The model is scripted: this proves what code does with its choices."""

import time

import pytest

from app.local.sample.staff import employee
from app.small.data import settles
from plugins.base import Asked, Foreign, NotFound, Question, Stated
from tests.data.conftest import (
    EMPLOYEE,
    FINANCE,
    HR,
    MANAGER,
    MARKETING,
    Q2,
    Q3,
    TRAVEL,
    VENTAS,
    choosing,
    figures,
    spend,
    year,
)

PLAIN = [
    (EMPLOYEE, "¿Y cuánto gastó Ventas el trimestre pasado?", spend(VENTAS, Q3)),
    (EMPLOYEE, "How much did I spend in Q2?", spend("employee_id = 3", Q2)),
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
    (HR, "¿Cuánto cobra Itzel Montiel?", "SELECT amount FROM company.salaries WHERE employee_id = 6"),
    (MANAGER, "how many people report to me?", "SELECT count(*) FROM company.employees WHERE manager_id = 2"),
]


async def test_a_question_that_the_catalog_explains_needs_no_model(desk, sample, company):
    for user, question, gold in PLAIN:
        assert await settles(desk.plugin, desk.task(question, user)), question
        outcome = await desk.ask(question, user)
        assert figures(outcome) == [await sample.pool.fetchval(gold)], question
        cited, caller = outcome.evidence[0], employee(user).caller
        assert (await company.query(caller, cited.sql)).plain_rows(caller) == cited.rows


async def test_a_word_that_the_catalog_lacks_settles_nothing(desk):
    for text in ("How much can I spend on hotels?", "travel spend limit", "ok", "and in 2024?", "", "Legal"):
        assert not await settles(desk.plugin, desk.task(text)), text
    assert isinstance(await desk.ask("What did Ventas cheerfully spend?", optional=True), Foreign)


async def test_background_and_filler_leave_the_tick(desk, sample):
    for question, model, gold in [
        (
            "estoy preparando el comite del lunes, me dices cuanto llevamos gastado en ventas este año?",
            None,
            spend(VENTAS, year(2026)),
        ),
        ("top 1 suppliers by spend 2025 pls", choosing(), spend(year(2025)) + " GROUP BY supplier ORDER BY 1 DESC"),
        (
            "We see Nubelia next week. How much did we pay them in 2025?",
            choosing(Nubelia="subject"),
            spend("supplier = 'Nubelia'", year(2025)),
        ),
        ("Did Ventas stay under the travel cap in the policy last quarter?", choosing(), spend(VENTAS, Q3, TRAVEL)),
        ("¿Superó Ventas los 40.000 € en viajes el trimestre pasado?", choosing(), spend(VENTAS, Q3, TRAVEL)),
    ]:
        assert figures(await desk.ask(question, FINANCE, model=model)) == [await sample.pool.fetchval(gold)], question


async def test_a_name_that_only_the_model_sets_aside_costs_the_tick(desk):
    outcome = await desk.ask(
        "We see Nubelia next week. How much did we pay them in 2025?", FINANCE, model=choosing(Nubelia="aside")
    )
    assert not figures(outcome)


async def test_the_model_s_reading_of_a_word_shapes_the_draft(desk, sample):
    outcome = await desk.ask("spend in Q3 omitting Ventas", FINANCE, model=choosing(omitting="exclusion"))
    assert figures(outcome, "inferred") == [await sample.pool.fetchval(spend("department_id <> 2", Q3))]
    outside = "How much did we spend outside Ventas last quarter?"
    outcome = await desk.ask(outside, FINANCE, model=choosing(outside="exclusion"))
    assert figures(outcome, "inferred") == [await sample.pool.fetchval(spend("department_id <> 2", Q3))]
    assert not figures(await desk.ask("disputed spend in Q3", FINANCE, model=choosing(disputed="condition")))
    [finding] = (await desk.ask("spend in Q3 shrinking?", FINANCE, model=choosing(shrinking="trend"))).findings
    assert "(Jul 2026) to" in finding.statement


UNEXPLAINED = """
¿Cuánto gastó Logística en marzo?
How much did Ventas spend on yachts?
How much did Ventas and Logistics spend?
How much did we spend last summer?
¿Cuánto gastamos el 31 de febrero?
spend in the first two weeks of March
rejected expenses last month
How much did Ventas not spend on travel?
average monthly spend this year
How many employees spent on travel?
How many suppliers did we pay?
How many expenses were over the limit last quarter?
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
How much does a Support employee spend?
What is the maximum hotel expense?
How many people are out today?
How much did IT spend last year?
What is the average spend per employee?
""".strip().splitlines()


async def test_unexplained_words_give_no_tick_even_if_the_model_overlooks_them(desk):
    ticked = []
    for question in UNEXPLAINED:
        outcome = await desk.ask(question, FINANCE, model=choosing())
        ticked += [(question, f.statement) for f in getattr(outcome, "findings", ()) if f.status == "verified"]
    assert not ticked


async def test_what_is_not_in_the_database_is_named_or_declined(desk):
    stand_in = choosing(sql="SELECT sum(amount) FROM expenses")
    assert "Logística" in (await desk.ask("¿Cuánto gastó Logística?", model=stand_in)).reason
    assert isinstance(await desk.ask("How much revenue did Ventas make?", model=stand_in), Foreign)
    assert "Tables:" in desk.shown[-1]


async def test_a_rule_goes_to_a_colleague(desk):
    assert isinstance(await desk.ask("¿Cuál es el límite de gasto en viajes?"), Foreign)
    assert isinstance(await desk.ask("What am I able to spend on hotels?", model=choosing(asks="rule")), Foreign)


async def test_a_metric_that_only_the_model_names_is_confirmed(desk, sample):
    question = await desk.ask("What did Ventas burn in Q3?", FINANCE, model=choosing())
    assert figures(await desk.pick(question, "Spend")) == [await sample.pool.fetchval(spend(VENTAS, Q3))]


@pytest.mark.parametrize("text", ["my spend " * 880, "spend until 31/12/9999", "spend ² ½ ٣ 𝟐𝟎𝟐𝟓 ﬁ", "???"], ids=len)
async def test_odd_text_gives_no_tick_and_no_error(desk, text):
    await desk.brief("spend")
    started = time.process_time()
    outcome = await desk.ask(text, model=choosing())
    assert not isinstance(outcome, Stated) or not figures(outcome)
    assert time.process_time() - started < 2


async def test_follow_ups_need_no_model(desk, sample):
    await desk.ask("¿Cuánto gastó Ventas el trimestre pasado?", FINANCE)
    for words, gold in [
        ("¿y el anterior?", spend(VENTAS, Q2)),
        ("same for Marketing", spend(MARKETING, Q2)),
        ("and in 2024?", spend(MARKETING, year(2024))),
        ("¿y por meses?", spend(MARKETING, year(2024))),
        ("y quitando a Nubelia", spend(MARKETING, year(2024), "supplier <> 'Nubelia'")),
        ("What did Ventas spend in Q3?", spend(VENTAS, Q3)),
    ]:
        assert figures(await desk.ask(words, FINANCE, follows=True))[0] == await sample.pool.fetchval(gold), words
    outcome = await desk.ask("¿y eso es más o menos que el anterior?", FINANCE, follows=True)
    assert figures(outcome)[:2] == [await sample.pool.fetchval(spend(VENTAS, quarter)) for quarter in (Q3, Q2)]


async def test_a_row_is_named_by_its_place(desk):
    [top] = (await desk.ask("top 3 suppliers by spend in 2025", FINANCE)).findings
    [second] = (await desk.ask("and the second one by month", FINANCE, follows=True)).findings
    assert second.statement.startswith(f"Spend, by month, {top.table.rows[1][0]}, 1 Jan – 31 Dec 2025")


async def test_an_unreadable_period_is_asked_about_and_the_reply_completes_the_draft(desk, sample):
    question = await desk.ask("What did Ventas spend last spring?", FINANCE, model=choosing())
    assert isinstance(question, Question)
    draft = {"metrics": ["spend"], "filters": [{"said": "Ventas"}], "periods": ["last spring"]}
    asked = Asked(request=desk.job.goal, question=question.text, tool="metric", draft=draft)
    outcome = await desk.ask("April to June", FINANCE, follows=True, asked=asked)
    assert figures(outcome) == [await sample.pool.fetchval(spend(VENTAS, Q2))]


async def test_a_shared_first_name_is_asked_about(desk):
    assert "Ana García" in [
        option.label for option in (await desk.ask("¿Cuánto gana Ana?", HR, model=choosing())).options
    ]


async def test_a_model_that_runs_on_is_not_asked_again(desk):
    sql = ("SELECT 1 FROM expenses WHERE true" + " AND true" * 50)[:450]
    assert isinstance(await desk.ask("What is the median expense?", model=choosing(sql=sql)), NotFound)
    assert sum("Tables:" in request for request in desk.shown) == 1
