import asyncio
import csv
import io
from datetime import timedelta
from decimal import Decimal

import openpyxl
import pytest

from app.local.sample.company import seed
from app.local.sample.staff import employee
from plugins.data.cells import Formats
from plugins.data.errors import BadQuery, QueryRefused, TooSlow, UnknownName
from plugins.data.sql.database import Limits
from plugins.data.sql.export import Export
from tests.data.conftest import NOW

ELENA = employee().caller
ENDLESS = "SELECT count(*) FROM expenses a, expenses b, expenses c"
SAME_AS_DIRECT = """
SELECT 7 / 2, 7 % 2, 2 ^ 3, -2 ^ 2, 1.10 + 1, '1' || 2, 1.5::int, 1::float8 / 3, 1.0::decimal(5, 2), 'a'::varchar(3)
SELECT date_part('dow', date '2026-01-01'), extract(epoch FROM interval '1 day'), to_char(date '2026-03-01', 'FMMonth YYYY')
SELECT date '2026-01-31' + interval '1' month, timestamp '2026-01-01' AT TIME ZONE 'UTC', date(timestamp '2026-01-01 10:00')
SELECT substring('abcdef' FROM 2 FOR 3), substring('abc', 2), trim(both 'x' FROM 'xax'), position('b' IN 'abc'), left('abc', -1)
SELECT log(100), log(2, 8), round(2.5), greatest(1, NULL), concat('a', NULL), 'a' ~* 'A', 'a' NOT ILIKE 'b', 'a' SIMILAR TO 'a'
SELECT string_agg(DISTINCT name, ', ' ORDER BY name DESC), array_agg(id ORDER BY id) FILTER (WHERE id < 3) FROM departments
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY id), count(DISTINCT (id, name)), bool_or(id = ANY(ARRAY[1, 2])) FROM departments
SELECT DISTINCT ON (office) office, name FROM employees ORDER BY office, hired_on DESC NULLS LAST, id
SELECT office, grouping(office), count(*) FROM employees GROUP BY ROLLUP (office) ORDER BY 1 NULLS FIRST
SELECT id, sum(id) OVER w, lag(id) OVER w FROM departments WINDOW w AS (ORDER BY id ROWS 1 PRECEDING) ORDER BY 1 LIMIT 3 OFFSET 1
WITH RECURSIVE up(id) AS (SELECT 3 UNION ALL SELECT e.manager_id FROM employees e JOIN up USING (id)) SELECT * FROM up
SELECT g.n, v.x FROM generate_series(1, 2) AS g(n), (VALUES ('a'), ('b')) v(x), LATERAL (SELECT g.n) l ORDER BY 1, 2
(SELECT id FROM departments ORDER BY id DESC LIMIT 2) EXCEPT SELECT 9
SELECT 1 AS a, 2 AS a, 3 AS size, 4 AS result, $$it's$$, (ARRAY[5, 6])[1], '{"a": {"b": 1}}'::jsonb -> 'a' ->> 'b'
SELECT NULL IS NOT DISTINCT FROM NULL, NOT 1 = 2 IS TRUE, 2 NOT BETWEEN 1 AND 3, 1 IS NOT NULL = true, 1 <> ALL(SELECT 2)
""".strip().splitlines()  # noqa: E501


async def test_a_checked_query_means_what_the_original_meant(company, sample):
    async with sample.pool.acquire() as owner, owner.transaction():
        await owner.execute("SET LOCAL search_path = company")
        for sql in SAME_AS_DIRECT:
            direct, result = await owner.fetch(sql), await company.query(ELENA, sql)
            assert result.rows == [tuple(row) for row in direct], sql


async def test_values_keep_their_exact_form(company):
    sql = """SELECT 1234.50, 1e-10::numeric, 3.8::real, 'NaN'::float8, interval '1 month', date '2026-01-02',
             timestamptz '2026-07-01 10:00+00', ARRAY[1.0], 'ab'::bytea, B'10110', NULL"""
    assert (await company.query(ELENA, sql)).plain_rows(ELENA) == (
        (
            "1234.50",
            "0.0000000001",
            3.8,
            "nan",
            "1 mon",
            "2026-01-02",
            "2026-07-01T12:00:00+02:00",
            ["1.0"],
            "\\x6162",
            "10110",
            None,
        ),
    )


def test_figures_follow_the_language_and_the_office():
    mexico, amount = employee("itzel.montiel@example.com").caller, Decimal("12345.60")
    assert Formats.of(ELENA, "es").cell(amount, "EUR") == "12.345,60\xa0€"
    assert Formats.of(mexico, "es").cell(amount) == Formats.of(ELENA, "en").cell(amount) == "12,345.60"
    assert Formats.of(ELENA, "en").cell(Decimal("0.0000123456")) == "0.00001235"


@pytest.mark.parametrize(
    ("limits", "count", "truncated"),
    [(Limits(rows=9), 9, False), (Limits(rows=8), 8, True), (Limits(bytes=7), 2, True)],
)
async def test_truncation_is_stated_only_when_rows_were_left_out(company, limits, count, truncated):
    result = await company.query(ELENA, "SELECT id FROM departments", limits)
    assert (len(result.rows), result.truncated) == (count, truncated)


@pytest.mark.parametrize("value", ["time '24:00'", "date '0044-03-15 BC'"])
async def test_a_value_that_python_lacks_is_explained(company, value):
    with pytest.raises(BadQuery, match="Cast it to text"):
        await company.query(ELENA, f"SELECT {value}")


async def test_a_huge_row_is_refused(company):
    with pytest.raises(QueryRefused, match="larger than"):
        await company.query(ELENA, "SELECT repeat('x', 200000)")


async def running(sample):
    active = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND state = 'active'"
    return await sample.pool.fetchval(f"{active} AND application_name = 'conserje' AND query LIKE '%AS own%'")


async def test_a_runaway_query_is_ended_on_the_server(company, sample):
    with pytest.raises(TooSlow):
        await company.query(ELENA, ENDLESS, Limits(seconds=0.2))
    assert await running(sample) == 0


async def test_an_abandoned_query_is_ended_on_the_server(company, sample):
    query = asyncio.create_task(company.query(ELENA, ENDLESS))
    while not await running(sample):  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    query.cancel()
    await asyncio.gather(query, return_exceptions=True)
    assert await running(sample) == 0


async def test_the_database_s_error_is_passed_on(company):
    with pytest.raises(UnknownName, match=r'"amout" does not exist.*expenses\.amount'):
        await company.query(ELENA, "SELECT amout FROM expenses")


async def test_several_schemas_views_and_odd_names(shop):
    database = await shop.database()
    tables = await database.tables(ELENA)
    assert set(tables) == {"customer", "sales.invoice", "archive.invoice", "big_invoice", "Odd Name"}
    assert tables["sales.invoice"].references == {"customer_id": ("customer", "id")}
    sql = (
        'SELECT tier, "order" FROM customer JOIN sales.invoice ON invoice.id = customer.id, "Odd Name" WHERE total > 99'
    )
    assert (await database.query(ELENA, sql)).rows == [("gold", 1)]


@pytest.mark.parametrize(
    ("shared", "names"), [("", set()), ("Customer, archive.*", {"customer", "invoice"}), ("secret", set())]
)
async def test_only_shared_tables_are_offered(shop, shared, names):
    assert set(await (await shop.database(data_shared=shared)).tables(ELENA)) == names


RISKY = """SELECT '=1+1' AS "=head", ' @x' AS a, -1.50 AS b, 'año' || chr(1) AS c, 12345678901234567.89 AS d,
           date '2026-01-02' AS e, NULL AS f"""


async def exported(*arguments):
    return b"".join([chunk async for chunk in Export(*arguments)])


async def test_no_cell_of_a_csv_is_a_formula(company):
    rows = list(csv.reader(io.StringIO((await exported(company, ELENA, RISKY, "csv")).decode("utf-8-sig"))))
    assert rows[0][0] == "'=head"
    assert rows[1] == ["'=1+1", "' @x", "-1.50", "año\x01", "12345678901234567.89", "2026-01-02", ""]


async def test_no_cell_of_a_workbook_is_a_formula(company):
    heading, row = openpyxl.load_workbook(io.BytesIO(await exported(company, ELENA, RISKY, "xlsx"))).active.rows
    assert [(cell.value, cell.data_type) for cell in (heading[0], row[0], row[2], row[4])] == [
        ("=head", "s"),
        ("=1+1", "s"),
        (-1.5, "n"),
        ("12345678901234567.89", "s"),
    ]
    assert row[5].is_date


async def test_a_workbook_takes_any_text_and_marks_a_cell_that_it_cuts(company):
    data = await exported(company, ELENA, "SELECT 'a' || chr(65535), repeat('x', 40000)", "xlsx")
    _, (odd, long) = openpyxl.load_workbook(io.BytesIO(data)).active.values
    assert (odd, long[-13:]) == ("a\ufffd", "x [truncated]")


@pytest.mark.parametrize(("table", "partial"), [("salaries", True), ("departments", False)])
async def test_an_export_knows_when_it_covers_only_some_rows(company, tmp_path, table, partial):
    await (export := Export(company, ELENA, f"SELECT * FROM {table}", "csv")).save(tmp_path / "a.csv")
    assert export.partial is partial


async def test_an_export_goes_beyond_the_display_limit_and_says_where_it_stops(company):
    sql = "SELECT id FROM expenses"
    assert len((await exported(company, ELENA, sql, "csv")).splitlines()) - 1 == await company.count(ELENA, sql) > 1000
    assert (await exported(company, ELENA, sql, "csv", Limits(rows=3))).splitlines()[4:] == [b"Truncated after 3 rows"]


async def test_a_failed_export_leaves_the_old_file(company, tmp_path):
    (path := tmp_path / "old.csv").write_text("old")
    with pytest.raises(BadQuery):
        await Export(company, ELENA, "SELECT 1 / (900 - n) FROM generate_series(1, 999) AS g(n)", "csv").save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


async def test_the_sample_catches_up_with_the_calendar_and_keeps_its_past(pool):
    past = "SELECT count(*), sum(amount) FROM company.expenses WHERE spent_on <= $1"
    await seed(pool, today := NOW.date())
    before = await pool.fetchrow(past, today)
    await seed(pool, later := today + timedelta(70))
    assert await pool.fetchrow(past, today) == before
    assert await pool.fetchval("SELECT max(spent_on) FROM company.expenses") == later
    assert await pool.fetchval("SELECT count(*) FROM company.budgets WHERE month = '2027-01-01'") == 9
