"""Free SQL, and a database with no catalog or with a drafted one."""

from decimal import Decimal

import pytest

from app.local.sample.staff import employee
from plugins.base import Foreign, NotFound, Retry
from plugins.base.errors import Misconfigured, Unavailable
from plugins.data.catalog import load_catalog
from plugins.data.draft import draft_catalog
from plugins.data.metrics.compiler import check_catalog
from tests.data.conftest import FINANCE, choosing

SALES = {"data_shared": "sales.*"}
MENDED = {
    "SELECT customer_name FROM customers WHERE vip = 1": [["Ada"]],
    "SELECT c.total FROM customer c JOIN invoice i ON c.id = i.id WHERE c.country = 'ireland'": [["60.00"]],
    "SELECT country, sum(total) FROM invoice ORDER BY 2 DESC LIMIT 1": [["Perú", "120.30"]],
    "SELECT name, count(*) AS n FROM customer JOIN invoice ON customer_id = customer.id HAVING n > 1": [["Ada", 2]],
    "SELECT email FROM customer WHERE id = 1": [["employee@example.com"]],
    "SELECT id FROM invoice ORDER BY total DESC LIMIT 1": [[1]],
    "SELECT round(sum(items) / count(*), 1) FROM invoice WHERE YEAR(issued) = 2026": [["2.3"]],
}


async def test_a_weak_model_is_shown_only_what_bears_on_the_question(shop):
    desk = await shop.desk(**SALES)
    await desk.ask("Which customers in peru have invoices from last quarter?", model=choosing())
    assert "Join: invoice.customer_id = customer.id" in desk.shown[0]
    assert "customer.country = 'Perú'" in desk.shown[0]
    assert "issued >= '2026-07-01' AND issued < '2026-10-01'" in desk.shown[0]
    await desk.ask("Which customers are gold?", model=choosing())
    assert "invoice" not in desk.shown[0]
    assert isinstance(await desk.ask("Who wrote Don Quijote?", model=choosing()), Foreign)
    assert "(id" in desk.shown[0]


async def test_a_strong_model_sees_the_best_tables_whatever_their_scores_and_with_no_embedder(shop):
    async def down(texts):
        raise Unavailable("The embedder is down.")

    for number in range(30):
        await shop.owner.execute(
            f"CREATE TABLE sales.a{number} (x int); GRANT SELECT ON sales.a{number} TO {shop.role}"
        )
    desk = await shop.desk(**SALES)
    desk.plugin.likeness.embedder.embed = down
    assert "Including tax" in (await desk.brief("What do invoices total?")).background
    assert "select" in (await desk.brief("¿Qué tal va el negocio?")).offers


async def test_a_weak_model_s_slips_are_mended_and_the_query_that_ran_is_cited(shop):
    desk = await shop.desk(**SALES)
    for sql, rows in MENDED.items():
        outcome = await desk.ask("invoice totals by customer country", model=choosing(sql=sql))
        assert [list(row) for row in outcome.evidence[0].rows] == rows, outcome.evidence[0].sql
        assert outcome.findings[0].status == "inferred"


async def test_an_empty_result_gets_a_second_query_and_none_is_an_answer(desk):
    desk.task("Which expenses were rejected?", FINANCE)
    sql = "SELECT id FROM expenses WHERE status = 'rejected'"
    assert isinstance(await desk.call("select", sql=sql), Retry)
    assert (await desk.call("select", sql=sql)).findings[0].statement.endswith(": 0 rows.")


async def test_a_query_s_people_get_handles(desk):
    desk.task("Who joined first?")
    [finding] = (await desk.call("select", sql="SELECT id, name FROM employees ORDER BY id LIMIT 2")).findings
    assert [handle.ref for handle in finding.handles] == [name for _, name in finding.table.rows]


async def test_repairs_are_limited(desk):
    desk.task("What is the median expense?")
    outcomes = [await desk.call("select", sql=sql) for sql in ("DELETE FROM expenses", "SELECT 42", "SELECT (")]
    assert [type(outcome) for outcome in outcomes] == [Retry, Retry, NotFound]


async def test_a_model_that_repeats_itself_is_not_asked_again(desk):
    desk.task("What is the median expense?")
    assert [type(await desk.call("select", sql="SELECT (")) for _ in range(2)] == [Retry, NotFound]


async def test_free_sql_says_when_row_security_narrowed_it(desk):
    desk.task("What is the median expense?")
    assert (
        "only what you may see"
        in (await desk.call("select", sql="SELECT max(amount) FROM expenses")).findings[0].statement
    )
    hidden = await desk.call("select", sql="SELECT count(*) FROM expenses WHERE department_id = 3", once=True)
    assert "rows that you may see" in hidden.reason


async def test_values_of_hidden_rows_are_not_shown_to_the_model(shop):
    await shop.owner.execute(
        """ALTER TABLE sales.customer ENABLE ROW LEVEL SECURITY; CREATE POLICY one ON sales.customer USING (id = 1)"""
    )
    desk = await shop.desk(**SALES)
    request = (await desk.brief("customers by country")).background
    assert "Perú" in request
    assert "Ireland" not in request
    assert (
        "only what you may see"
        in (await desk.call("select", sql="SELECT count(*) FROM customer")).findings[0].statement
    )


async def test_with_nothing_shared_the_remedy_is_named(shop):
    with pytest.raises(Misconfigured, match="CONSERJE_DATA_SHARED"):
        await (await shop.desk(data_shared="")).ask("How many customers are there?")


async def test_a_drafted_catalog_works_as_it_is_and_shares_nothing_new(shop):
    draft = await draft_catalog(await shop.database(data_shared="customer, sales.invoice"))
    database, caller = await shop.database(draft), employee().caller
    await check_catalog(database, caller)
    assert set(await database.tables(caller)) == {"customer", "sales_invoice"}
    named = draft.replace(
        'sql = "sum(total)"\ndate = "issued"\nwords = []', 'sql = "sum(total)"\ndate = "issued"\nwords = ["sales"]'
    )
    desk = await shop.desk(named)
    [top] = (await desk.ask("top 2 countries by sales in 2026")).findings
    assert (top.status, top.table.rows) == ("verified", (("Perú", "120.30"), ("Ireland", "60.00")))
    assert (await desk.ask("sales to O'Neil")).findings[0].figures[0].value == Decimal("60.00")


async def test_a_name_that_fits_two_columns_means_the_metric_s_own_table(shop):
    await shop.owner.execute(
        f"""CREATE TABLE buyer (id int PRIMARY KEY, city text);
        CREATE TABLE shipment (id int PRIMARY KEY, buyer_id int REFERENCES buyer, city text, amount numeric, at date);
        INSERT INTO buyer VALUES (1, 'Madrid'), (2, 'Bilbao');
        INSERT INTO shipment VALUES (1, 1, 'Lisboa', 10, '2026-01-05'), (2, 2, 'Oporto', 20, '2026-01-06');
        GRANT SELECT ON buyer, shipment TO {shop.role}"""
    )
    desk = await shop.desk(await draft_catalog(await shop.database(data_shared="buyer, shipment")))
    question = "How much was the total shipment amount by city?"
    for outcome in (await desk.ask(question), await desk.draft(question, metrics=["shipment_amount"], by=["city"])):
        assert outcome.findings[0].table.rows == (("Oporto", "20"), ("Lisboa", "10"))
        assert "by city (shipment)" in outcome.findings[0].statement


FISCAL = """
fiscal_year_starts = 4
[tables.invoice]
source = "sales.invoice"
shared = true
[metrics.sales]
label = "Sales"
table = "invoice"
sql = "sum(total)"
date = "issued"
"""


async def test_the_fiscal_year_shapes_periods_and_breakdowns(shop):
    desk = await shop.desk(FISCAL)
    assert (await desk.ask("sales this fiscal year")).findings[0].figures[0].value == Decimal("80.20")
    years = (await desk.ask("sales by year")).findings[0].table.rows
    assert years == (("1 Apr 2025 – 31 Mar 2026", "100.10"), ("1 Apr 2026 – 31 Mar 2027", "80.20"))


async def test_a_catalog_that_does_not_fit_the_database_is_reported(shop):
    with pytest.raises(Misconfigured, match=r"'sales' does not fit.*amount"):
        await check_catalog(await shop.database(FISCAL.replace("total", "amount")), employee().caller)


DIMENSION = '[dimensions.items]\nlabel = "items"\ncolumn = "invoice.items"\n'


@pytest.mark.parametrize(
    ("catalog", "complaint"),
    [
        (FISCAL.replace("sales.invoice", "sale.invoice"), "not in the database as sale.invoice"),
        (FISCAL + DIMENSION.replace("invoice.items", "invoice.item"), "column invoice.item,"),
        (FISCAL + DIMENSION + 'relative = [{ words = ["mine"], sql = "SELECT x FROM invoice" }]', "'items' does not"),
    ],
    ids=["table", "column", "relative"],
)
async def test_a_misspelt_name_in_a_catalog_is_reported(shop, catalog, complaint):
    with pytest.raises(Misconfigured, match=complaint):
        await check_catalog(await shop.database(catalog), employee().caller)


async def test_the_check_passes_the_sample_and_names_tables_that_await_their_views(company, shop):
    assert await check_catalog(company, employee().caller) == []
    restricted = await shop.database(FISCAL.replace("shared = true", 'groups = ["hr"]'))
    assert await check_catalog(restricted, employee().caller) == ["invoice"]


async def test_a_listed_reference_has_no_thousands_separator(shop):
    await shop.owner.execute("INSERT INTO sales.invoice VALUES (20261, 1, '2026-11-01', 12345.60, 1)")
    listing = 'shared = true\nwords = ["invoice"]\nlisting = { "invoice.id" = "No.", "invoice.total" = "Total" }'
    desk = await shop.desk(FISCAL.replace("shared = true", listing))
    assert (await desk.ask("list all invoices")).findings[0].table.rows[0] == ("20261", "12,345.60")


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('date = "issued"', "remainder = true", "one metric minus another"),
        ("sum(total)", "total", "must be an aggregate"),
        ('date = "issued"', 'default_period = "this yaer"', "metrics.sales.default_period"),
        ("= 4", "= 13", "fiscal_year_starts"),
        ("= 4", "=", "Cannot read"),
        ("sum(total)", "sum(", "metrics.sales.sql"),
        ('table = "invoice"', 'table = "bill"', "'bill' is not among the tables"),
        ("shared = true", 'shared = true\ngroups = ["hr"]', "shared table cannot"),
        ("shared", "shard", "tables.invoice.shard"),
    ],
)
def test_a_mistake_in_a_catalog_is_named_with_its_place(tmp_path, old, new, complaint):
    (path := tmp_path / "catalog.toml").write_text(FISCAL.replace(old, new))
    with pytest.raises(Misconfigured, match=complaint):
        load_catalog(path)
