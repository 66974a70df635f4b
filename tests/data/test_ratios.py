"""One metric over another, and the cases in which there is no such figure."""

from plugins.base import Denied, Retry
from tests.data.conftest import MANAGER, Q2, Q3, TRAVEL, VENTAS, figures, said, spend, year
from tests.data.test_comparisons import CATALOG

PER_HEAD = {"metrics": ["spend", "headcount"], "compare": "ratio"}
USED = {"metrics": ["spend", "budget"], "compare": "ratio"}
HEADS = "SELECT count(*) FROM company.employees WHERE department_id = 2"


async def test_money_over_a_count_is_money_and_a_headcount_is_today_s(desk, sample):
    heads = await sample.pool.fetchval(HEADS)
    travel, earlier = [await sample.pool.fetchval(spend(VENTAS, TRAVEL, quarter)) for quarter in (Q3, Q2)]
    outcome = await desk.draft("Ventas travel Q3", filters=[said("Ventas"), said("travel")], periods=["Q3"], **PER_HEAD)
    assert figures(outcome) == [round(travel / heads, 2), travel, heads]
    assert outcome.findings[0].statement.startswith(f"€{travel / heads:,.2f}")
    assert "Headcount is as of today." in outcome.findings[0].statement
    assert figures(await desk.draft("and Q2?", job={"follows": True}, periods=["Q2"]))[0] == round(earlier / heads, 2)
    monthly = figures(await desk.draft("by month", job={"follows": True}, by=["month"]))
    assert len(monthly) == 3
    assert abs(sum(monthly) - earlier / heads) < 0.02


async def test_like_units_give_a_percentage_over_the_same_dates_which_can_be_ranked(desk, sample):
    used = await sample.pool.fetch(
        f"""SELECT name, round(100 * ({spend("department_id = d.id", year(2026))}) / (SELECT sum(amount)
            FROM company.budgets WHERE department_id = d.id AND extract(year FROM month) = 2026), 1)
            FROM company.departments d ORDER BY 2 DESC NULLS LAST"""
    )
    outcome = await desk.draft("most of its budget", by=["department"], top=3, **USED)
    assert figures(outcome) == [row[1] for row in used[:3]]
    assert outcome.findings[0].statement.startswith(f"{used[0][0]}: the highest, with {used[0][1]}%.")
    limit = f"{int(used[3][1])}%"
    outcome = await desk.draft(limit, by=["department"], bounds=[{"operator": ">", "amount": limit}], **USED)
    assert figures(outcome) == [row[1] for row in used if row[1] > int(used[3][1])]


async def test_counts_are_a_percentage_only_of_the_same_things(desk):
    for first, unit in (("hires", "%"), ("expense_count", "")):
        outcome = await desk.draft("2025", metrics=[first, "headcount"], periods=["2025"], compare="ratio")
        assert outcome.findings[0].figures[0].unit == unit


async def test_hidden_rows_are_never_divided_by_everybody(desk, sample):
    for draft in ({}, {"by": ["office"]}, {"filters": [said("Marketing")]}):
        outcome = await desk.draft("Marketing", MANAGER, **PER_HEAD, **draft)
        assert isinstance(outcome, Denied)
        assert "can see only part" in outcome.reason
    outcome = await desk.draft("per head", MANAGER, by=["department"], order="least", **PER_HEAD)
    assert figures(outcome) == [round(await sample.pool.fetchval(spend(VENTAS)) / await sample.pool.fetchval(HEADS), 2)]
    assert "lowest" not in outcome.findings[0].statement
    [finding] = (await desk.draft("used", MANAGER, **USED)).findings
    assert finding.statement.startswith("You can see only part of this data (Ventas)")
    assert "(Ventas only)" in finding.figures[0].label


async def test_what_cannot_be_divided_gives_its_reason(shop):
    await shop.owner.execute(
        """UPDATE sales.invoice SET items = 0 WHERE customer_id = 2;
        INSERT INTO sales.invoice SELECT n, 1, date '2024-05-01' + n, n, 1 FROM generate_series(10, 40) AS n"""
    )
    desk, ratio = await shop.desk(CATALOG, data_rows=20), {"metrics": ["sales", "goal"], "compare": "ratio"}
    for draft, reason in [
        ({"periods": ["2015"]}, "divide by zero"),
        ({"by": ["day"]}, "cut short"),
        ({"metrics": ["sales", "dollars"]}, "units differ"),
    ]:
        outcome = await desk.draft("2015", **ratio | draft)
        assert isinstance(outcome, Denied)
        assert reason in outcome.reason
    outcome = await desk.draft("2026", by=["country"], periods=["2026"], **ratio)
    assert outcome.findings[0].table.rows == (("Perú", "€120.30", "€100.00", "120.3%"),)
    assert "no figure for Ireland: it would divide by zero" in outcome.findings[0].statement
    for draft in ({"metrics": ["sales"]}, {"top": 1}, {"rows": True}):
        assert isinstance(await desk.draft("sales", **ratio | draft), Retry)
