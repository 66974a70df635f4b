"""Correct drafts, and wrong ones, given to the `metric` tool."""

import random

import pytest

from plugins.base import Asked, Denied, Handle, Question, Retry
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
    figures,
    said,
    spend,
    year,
)

SPEND, FOLLOWS = {"metrics": ["spend"]}, {"follows": True}


async def test_a_strong_model_always_sees_the_catalog_and_decides(desk):
    briefing = await desk.brief("¿Cuánto gastó Ventas el trimestre pasado?")
    assert {"metric", "select"} <= set(briefing.offers)
    assert all(word in briefing.background for word in ("budget_left", "vuelo", "my direct reports", "expenses("))
    assert len(briefing.background) < 2800


async def test_each_field_is_resolved(desk, sample):
    for user, words, draft, gold in [
        (
            EMPLOYEE,
            "the Sales department in Q3",
            {"filters": [said("the Sales department")], "periods": ["in Q3"]},
            spend(VENTAS, Q3),
        ),
        (EMPLOYEE, "what I spent", {"filters": [said("I", "employee")]}, spend("employee_id = 3")),
        (EMPLOYEE, "mi equipo", {"filters": [said("mi equipo", "employee")]}, spend(VENTAS)),
        (EMPLOYEE, "los taxis", {"filters": [said("los taxis", "category")]}, spend(VENTAS, "concept = 'taxi'")),
        (EMPLOYEE, "Albatros", {"filters": [said("Albatros")]}, spend(VENTAS, "supplier = 'Aerolíneas Albatros'")),
        (EMPLOYEE, "but travel", {"filters": [said("travel", exclude=True)]}, spend(VENTAS, f"NOT {TRAVEL}")),
        (
            EMPLOYEE,
            "how many over 1k €",
            {"metrics": ["expense_count"], "bounds": [{"operator": ">", "amount": "1k €"}]},
            spend(VENTAS, "amount > 1000", of="count(*)"),
        ),
        (
            MANAGER,
            "how many answer to me",
            {"metrics": ["headcount"], "filters": [said("answer to me", "employee", "my direct reports")]},
            "SELECT count(*) FROM company.employees WHERE manager_id = 2",
        ),
    ]:
        assert figures(await desk.draft(words, user, **SPEND | draft)) == [await sample.pool.fetchval(gold)], words


async def test_nobody_reporting_to_me_is_nought(desk):
    outcome = await desk.draft("who report to me", EMPLOYEE, metrics=["headcount"], filters=[said("report to me")])
    assert figures(outcome) == [0]


async def test_the_answer_says_how_it_read_the_question(desk):
    draft = SPEND | {"filters": [said("Ventas")], "periods": ["Q3"]}
    english, spanish = [await desk.draft("Ventas Q3", job={"language": each}, **draft) for each in ("en", "es")]
    amount = f"{figures(english)[0]:,}"
    assert english.findings[0].statement == f"Spend, Ventas, 1 Jul – 30 Sep 2026: €{amount}."
    assert spanish.findings[0].statement.endswith(f"30 sept 2026: {amount.translate(str.maketrans(',.', '.,'))}\xa0€.")


async def test_a_translation_is_shown_and_must_be_of_words_that_could_name_a_value(desk, sample):
    outcome = await desk.draft("plane tickets", **SPEND, filters=[said("plane tickets", "concept", "Vuelo")])
    assert figures(outcome) == [await sample.pool.fetchval(spend("concept = 'vuelo'"))]
    assert "I took “plane tickets” to mean vuelo." in outcome.findings[0].statement
    for words in ("spend", "the", "", "2025"):
        assert isinstance(
            await desk.draft("the spend of 2025", **SPEND, filters=[said(words, "category", "viajes")]), Retry
        )


@pytest.mark.parametrize(
    ("draft", "asks"),
    [
        ({"filters": [said("Logística", "department", "Logística")]}, "Logística"),
        ({"filters": [said("them", position=2)]}, "them"),
        ({"periods": ["early March"]}, "Which dates"),
        ({"bounds": [{"operator": ">", "amount": "early 500"}]}, "Which amount"),
        ({"metrics": ["profit"]}, None),
        ({"metrics": ["budget"], "filters": [said("travel", "category")]}, None),
        ({"metrics": ["headcount"], "periods": ["March"]}, None),
        ({"metrics": ["salary"], "by": ["month"]}, None),
        ({"metrics": ["budget_left"], "rows": True}, None),
        ({"metrics": ["headcount"], "order": "most"}, None),
    ],
)
async def test_what_cannot_be_resolved_is_never_dropped(desk, draft, asks):
    outcome = await desk.draft("Logística them early March 500 travel", **SPEND | draft)
    assert isinstance(outcome, Retry)
    assert asks in outcome.otherwise.text if asks else outcome.otherwise is None


async def test_what_is_unsupported_costs_the_tick_of_follow_ups_too(desk):
    assert not figures(await desk.draft("spend without VAT", **SPEND, unsupported=["without VAT"]))
    [finding] = (await desk.draft("in 2025", job=FOLLOWS, periods=["2025"])).findings
    assert (finding.status, "“without VAT”" in finding.statement) == ("inferred", True)


async def test_a_shared_name_is_the_employee_s_to_choose(desk):
    await desk.draft("Legal", HR, metrics=["headcount"], filters=[said("Legal")])
    draft = {"metrics": ["salary"], "filters": [said("Ana", "employee", "Ana García", picked=True)]}
    question = await desk.draft("Ana", HR, **draft)
    assert isinstance(question, Question)
    [finding] = (await desk.pick(question, "Ana Pérez", **draft)).findings
    assert finding.statement.startswith("Total gross annual pay, Ana Pérez:")


async def test_hidden_rows_are_never_reported_as_zero(desk):
    for metric in ("spend", "expense_count", "average_salary", "budget_left"):
        outcome = await desk.draft("Legal", EMPLOYEE, metrics=[metric], filters=[said("Legal")])
        assert isinstance(outcome, Denied)
        assert "see" in outcome.reason
    for compare in (None, "difference"):
        both = await desk.draft(
            "Ventas Legal", EMPLOYEE, **SPEND, filters=[said("Ventas"), said("Legal")], compare=compare
        )
        assert [finding.status for finding in both.findings] == ["verified", "unknown"]


async def test_a_true_zero_is_reported_and_the_future_is_not(desk):
    assert figures(await desk.draft("2015", **SPEND, periods=["2015"])) == [0]
    assert "not begun" in (await desk.draft("next month", **SPEND, periods=["next month"])).reason


async def test_several_values_are_given_apart_and_together(desk, sample):
    parts = [await sample.pool.fetchval(spend(department, Q3)) for department in (VENTAS, MARKETING)]
    filters = [said("Ventas"), said("Marketing")]
    assert figures(await desk.draft("Ventas, Marketing, Q3", **SPEND, filters=filters, periods=["Q3"])) == [
        sum(parts),
        *parts,
    ]


async def test_a_follow_up_revises_the_stored_request(desk, sample):
    await desk.draft("Ventas taxis 2025", **SPEND, filters=[said("Ventas"), said("taxis")], periods=["2025"])
    meals = "category = 'comidas'"
    for words, draft, gold in [
        ("the year before", {"periods": ["the year before"]}, spend(VENTAS, "concept = 'taxi'", year(2024))),
        ("and meals?", {"filters": [said("meals")], "periods": ["the year before"]}, spend(VENTAS, meals, year(2024))),
        ("same for Marketing", {"filters": [said("Marketing")]}, spend(MARKETING, meals, year(2024))),
        ("by month", {"by": ["month"]}, spend(MARKETING, meals, year(2024))),
        ("for everyone, ever", {"clear": ["department", "periods"]}, spend(meals)),
        (
            "quitando a Casa Olmo",
            {"filters": [said("Casa Olmo", exclude=True)]},
            spend(meals, "supplier <> 'Casa Olmo'"),
        ),
    ]:
        outcome = await desk.draft(words, job=FOLLOWS | {"words": ("the year before", words)}, **draft)
        assert figures(outcome)[0] == await sample.pool.fetchval(gold), words
    assert "except Casa Olmo" in (await desk.brief("why?", follows=True)).request
    assert figures(await desk.draft("Q3", **SPEND, periods=["Q3"])) == [await sample.pool.fetchval(spend(Q3))]


async def test_a_request_stored_by_the_last_release_is_revised(desk, sample):
    request = {
        "filters": [{"dimension": "department", "values": ["Ventas"], "exclude": False}],
        "bounds": [], "by": [], "order": None, "top": None, "rows": False, "metrics": ["spend"],
        "periods": [{"first": "2026-07-01", "last": "2026-09-30", "months": 3}],
        "compared": False, "guessed": False, "ignored": [],
    }  # fmt: skip
    state = {"version": 1, "question": "Ventas last quarter", "request": request}
    for job in (FOLLOWS, {"asked": Asked(request="Ventas", question="")}):
        outcome = await desk.draft("el anterior", job=job | {"state": state}, periods=["el anterior"])
        assert figures(outcome) == [await sample.pool.fetchval(spend(VENTAS, Q2))]


async def test_people_get_handles_in_order_and_can_be_named_by_them(desk):
    [top] = (await desk.draft("who spent most", MANAGER, **SPEND, by=["employee"], top=3)).findings
    names = [name for name, _ in top.table.rows]
    assert top.statement.startswith(names[0])
    assert top.handles == tuple(Handle(kind="person", ref=name) for name in names)
    assert "you" in top.statement
    assert "you" not in top.for_others
    for job in (FOLLOWS, {"handles": top.handles}):
        outcome = await desk.draft(
            "the second one", MANAGER, job=job, **SPEND, filters=[said("the second one", position=2)]
        )
        assert figures(outcome) == [top.figures[1].value]


async def test_any_draft_comes_to_an_outcome_whose_figures_have_evidence(desk):
    fields = {
        "filters": [
            [said("Ventas")],
            [said("Ventas"), said("Legal")],
            [said("taxi", exclude=True)],
            [said("my reports")],
        ],
        "periods": [
            ["2025"],
            ["Q1", "Q2"],
            ["2015", "2025"],
            ["until March"],
            ["el anterior"],
            ["2030"],
            ["until 31/12/9999"],
            ["01/01/0001"],
        ],
        "bounds": [[{"operator": ">", "amount": "500", "of": each}] for each in ("row", "group")],
        "by": [["department"], ["month"], ["employee", "year"], ["week"], ["supplier"]],
        "order": ["most", "least", "latest", "earliest"],
        "top": [1, 3],
        "rows": [True],
        "compare": ["difference", "share", "trend", "ratio"],
    }
    chance, metrics = random.Random(0), ["spend", "budget_left", "average_expense", "headcount", "budget", "hires"]
    for _ in range(120):
        draft = {name: chance.choice(fields[name]) for name in chance.sample(list(fields), chance.randint(1, 4))}
        desk.task("anything", chance.choice([EMPLOYEE, FINANCE]), follows=chance.random() < 0.4)
        outcome = await desk.call("metric", metrics=chance.sample(metrics, chance.choice([1, 1, 2])), **draft)
        for finding in getattr(outcome, "findings", ()):
            cited = {item.id for item in outcome.evidence}
            assert finding.status == "unknown" or (finding.evidence and set(finding.evidence) <= cited), draft
