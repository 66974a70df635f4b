"""Differences, shares, trends and budgets, which code works out, and the cases in which it will not."""

from decimal import Decimal

import pytest

from plugins.base import Finding
from tests.data.conftest import EMPLOYEE, HR, MANAGER, MARKETING, Q2, Q3, TRAVEL, VENTAS, figures, said, spend

CATALOG = """
[tables.invoice]
source = "sales.invoice"
shared = true
[tables.customer]
source = "sales.customer"
shared = true
[metrics]
sales = { label = "Sales", table = "invoice", sql = "sum(total)", date = "issued", unit = "EUR" }
dollars = { label = "Dollars", table = "invoice", sql = "sum(items)", date = "issued", unit = "USD" }
goal = { label = "Goal", table = "invoice", sql = "sum(items * 20)", date = "issued", unit = "EUR" }
usual = { label = "Usual", table = "invoice", sql = "avg(total)", date = "issued", unit = "EUR" }
left = { label = "Left", sql = "goal - sales", unit = "EUR", remainder = true }
muddle = { label = "Muddle", sql = "sales - dollars" }
rate = { label = "Rate", sql = "sales / dollars" }
[dimensions.country]
label = "country"
column = "customer.country"
"""
WORDS = "Q1 Q2 2015 2026 January to April March June Perú Ireland 50 dollars"


async def test_two_periods_open_with_up_or_down(desk, sample):
    before, after = [await sample.pool.fetchval(spend(VENTAS, quarter)) for quarter in (Q2, Q3)]
    draft = {
        "metrics": ["spend"],
        "filters": [said("Ventas")],
        "periods": ["Q3", "el anterior"],
        "compare": "difference",
    }
    outcome = await desk.draft("Ventas Q3 el anterior", **draft)
    assert figures(outcome) == [after, before, after - before, round(100 * (after - before) / before, 1)]
    assert outcome.findings[0].statement.startswith(f"{'Up' if after > before else 'Down'} by €{abs(after - before):,}")
    assert len(outcome.findings[0].evidence) == 2


async def test_two_values_open_with_the_higher(desk, sample):
    filters = [said("Marketing"), said("Ventas")]
    outcome = await desk.draft("Marketing Ventas Q3", metrics=["spend"], filters=filters, periods=["Q3"], order="most")
    assert outcome.findings[0].statement.startswith("Ventas is higher than Marketing")
    assert figures(outcome)[:2] == [await sample.pool.fetchval(spend(each, Q3)) for each in (VENTAS, MARKETING)]


async def test_the_shares_of_a_top_five_are_of_everything(desk, sample):
    draft = {"metrics": ["spend"], "filters": [said("travel")], "by": ["department"], "top": 5, "compare": "share"}
    [finding] = (await desk.draft("travel", **draft)).findings
    share = round(
        100 * await sample.pool.fetchval(spend(VENTAS, TRAVEL)) / await sample.pool.fetchval(spend(TRAVEL)), 1
    )
    assert finding.statement.startswith(f"Ventas has {share}%")
    assert (finding.status, len(finding.table.rows), finding.table.rows[0][-1]) == ("verified", 5, f"{share}%")


@pytest.mark.parametrize("draft", [{"filters": [said("Ventas")]}, {"by": ["department"]}])
async def test_there_is_no_share_of_a_total_that_is_partly_hidden(desk, draft):
    [finding] = (await desk.draft("Ventas", MANAGER, metrics=["spend"], compare="share", **draft)).findings
    assert "restricted" in finding.statement
    assert "%" not in finding.statement


async def test_a_trend_counts_whole_months_only(desk):
    [finding] = (
        await desk.draft("last 6 months", metrics=["spend"], periods=["last 6 months"], compare="trend")
    ).findings
    assert all(part in finding.statement for part in ("(Jun 2026) to", "(Oct 2026)", "leaves out incomplete"))
    assert (finding.status, len(finding.table.rows)) == ("verified", 7)


async def test_a_budget_is_told_with_what_was_used_and_what_is_left(desk, sample):
    used = await sample.pool.fetchval(spend(VENTAS, Q3))
    budget = await sample.pool.fetchval(
        f"SELECT sum(amount) FROM company.budgets WHERE {VENTAS} AND {Q3.replace('spent_on', 'month')}"
    )
    for draft in ({"metrics": ["budget_left", "spend"]}, {"metrics": ["spend", "budget"], "compare": "difference"}):
        outcome = await desk.draft("Q3", MANAGER, periods=["Q3"], **draft)
        assert figures(outcome)[:4] == [budget - used, budget, used, round(100 * used / budget, 1)]


async def test_each_statement_opens_with_the_answer(shop):
    desk = await shop.desk(CATALOG)
    for draft, opening in [
        ({"metrics": ["left"], "periods": ["Q1"]}, "Over budget by €40.10."),
        ({"metrics": ["left"], "filters": [said("Perú")], "periods": ["Q2"]}, "Within budget, with €19.80 left."),
        ({"metrics": ["left"], "by": ["country"], "periods": ["Q2"]}, "Over budget: Ireland by €20.00."),
        ({"filters": [said("Ireland")], "compare": "share"}, "33.3% of €180.30"),
        ({"by": ["country"], "periods": ["Q1", "Q2"], "compare": "difference"}, "Ireland: up by €60.00."),
        ({"by": ["country"], "periods": ["2026"], "order": "least"}, "Ireland: the lowest"),
        ({"by": ["country"], "bounds": [{"operator": ">", "amount": "100", "of": "group"}]}, "Perú: €120.30"),
        ({"periods": ["January to April"], "compare": "trend"}, "Going down: from €100.10 (Jan 2026) to €80.20"),
    ]:
        [finding] = (await desk.draft(f"{WORDS} 100", **{"metrics": ["sales"], **draft})).findings
        assert (finding.status, finding.statement[: len(opening)]) == ("verified", opening)


async def test_what_cannot_be_computed_gives_its_reason_and_no_figure(shop):
    desk = await shop.desk(CATALOG)
    for draft, reason in [
        ({"periods": ["2015", "2026"], "compare": "difference"}, "divide by zero"),
        ({"periods": ["2015"], "filters": [said("Perú")], "compare": "share"}, "divide by zero"),
        ({"metrics": ["rate"], "periods": ["2015"]}, "divide by zero"),
        ({"metrics": ["sales", "dollars"], "compare": "difference"}, "units differ"),
        ({"metrics": ["muddle"]}, "units differ"),
        ({"bounds": [{"operator": ">", "amount": "50 dollars"}]}, "units differ"),
        ({"metrics": ["usual"], "by": ["country"], "compare": "share"}, "do not add up"),
        ({"periods": ["January"], "compare": "trend"}, "two whole periods"),
    ]:
        outcome = await desk.draft(WORDS, **{"metrics": ["sales"], **draft})
        told = getattr(outcome, "reason", "") or " ".join(finding.statement for finding in outcome.findings)
        assert reason in told, draft
        assert "%" not in told


async def test_nothing_is_computed_from_a_truncated_table(shop):
    await shop.owner.execute(
        "INSERT INTO sales.invoice SELECT n, 1, date '2026-05-01' + n, n, 1 FROM generate_series(10, 40) AS n"
    )
    desk = await shop.desk(CATALOG, data_rows=20)
    [finding] = (await desk.draft("2026", metrics=["sales"], by=["day"], compare="trend")).findings
    assert "cut short" in finding.statement
    assert finding.figures[0].value == Decimal("955.30")
    assert "%" not in finding.statement


async def test_those_over_budget_are_named_with_their_excess(shop):
    await shop.owner.execute("UPDATE sales.invoice SET total = 30 WHERE id = 4")
    desk = await shop.desk(CATALOG)
    draft = {"metrics": ["left"], "by": ["country"], "bounds": [{"operator": "<", "amount": "0"}]}
    outcome = await desk.draft("over budget in 2026", periods=["2026"], **draft)
    assert outcome.findings[0].statement.startswith("Over budget: Perú by €20.30 and Ireland by €20.00.")
    assert figures(outcome)[-2:] == [Decimal("20.30"), 20]
    [finding] = (await desk.draft("and Q2?", job={"follows": True}, periods=["Q2"])).findings
    assert finding.statement.startswith("Over budget: Ireland by €20.00.")
    assert "Perú" not in str(finding)
    [finding] = (await desk.draft("Perú Q2", filters=[said("Perú")], periods=["Q2"], **draft)).findings
    assert finding.statement.startswith("None is over budget.")


@pytest.mark.parametrize("draft", [{"filters": [said("Ventas")]}, {"by": ["department"]}, {}])
async def test_an_average_of_a_visible_part_is_not_the_group_s(desk, sample, draft):
    own = await sample.pool.fetchval("SELECT amount FROM company.salaries WHERE employee_id = 3")
    [finding] = (await desk.draft("Ventas", EMPLOYEE, metrics=["average_salary"], **draft)).findings
    name = desk.job.caller.name
    assert finding.statement.startswith(f"You can see only part of this data ({name})")
    assert finding.for_others.startswith("I can see only part")
    assert "Ventas: €" not in finding.statement.replace("only), Ventas", "")
    assert [(each.value, f"({name} only)" in each.label) for each in finding.figures] == [(own, True)]
    [whole] = (await desk.draft("Ventas", HR, metrics=["average_salary"], **draft)).findings
    assert "only" not in whole.statement


async def test_rows_can_come_earliest_first(desk, sample):
    names = await sample.pool.fetch("SELECT name FROM company.employees ORDER BY hired_on FETCH FIRST 3 ROWS WITH TIES")
    [finding] = (await desk.draft("longest-serving", metrics=["hires"], order="earliest", top=3)).findings
    assert {row[0] for row in finding.table.rows} == {row[0] for row in names}
    assert finding.statement.startswith("Employees, all dates, the earliest 3")
    assert "hires" in (await desk.draft("longest-serving", metrics=["headcount"], order="earliest")).reason
    draft = {"metrics": ["spend"], "filters": [said("open"), said("approved")], "order": "earliest"}
    [finding] = (await desk.draft("oldest open or approved", **draft)).findings
    first = await sample.pool.fetchval(spend("status <> 'paid'", of="min(spent_on)"))
    assert finding.table.rows[0][0] == f"{first.day} {first:%b %Y}"


async def test_a_bound_may_come_from_an_earlier_finding(desk, sample):
    inputs = (Finding(statement="A claim over €1,500.00 needs a director's approval.", status="verified"),)
    draft = {"metrics": ["expense_count"], "bounds": [{"operator": ">", "amount": "€1,500.00"}]}
    outcome = await desk.draft("How many claims exceed that limit?", job={"inputs": inputs}, **draft)
    assert figures(outcome) == [await sample.pool.fetchval(spend("amount > 1500", of="count(*)"))]
