"""The database alone, with the guard out of the way."""

import asyncpg
import pytest

from app.local.sample.staff import employee
from app.wiring import data
from plugins.base.errors import Misconfigured, Unavailable
from plugins.data.sql.identity import SETTING
from plugins.data.sql.views import install_sql
from tests.data.conftest import EMPLOYEE, FINANCE, HR, MANAGER

ELENA = employee().caller
SALARIES = "SELECT employee_id FROM conserje_data.salaries"


async def unguarded(database, *statements, user=EMPLOYEE):
    async with database.connections.transaction(employee(user).caller, 5) as connection:
        return [[tuple(row) for row in await connection.fetch(sql)] for sql in statements][-1]


@pytest.mark.parametrize(
    ("user", "departments", "salaries"), [(EMPLOYEE, 1, 1), (MANAGER, 1, 1), (FINANCE, 9, 1), (HR, 1, 200)]
)
async def test_each_user_sees_their_own_rows(company, user, departments, salaries):
    counts = """SELECT (SELECT count(DISTINCT department_id) FROM expenses),
                (SELECT count(DISTINCT department_id) FROM budgets),
                (SELECT count(*) FROM salaries), (SELECT count(*) FROM employees)"""
    assert (await company.query(employee(user).caller, counts)).rows == [(departments, departments, salaries, 200)]


async def test_groups_that_could_not_be_looked_up_grant_nothing(company):
    caller = employee(HR).caller.model_copy(update={"groups": None})
    result = await company.query(caller, "SELECT count(*) FROM salaries")
    assert (result.rows, result.partial) == ([(1,)], True)


@pytest.mark.parametrize(
    "statements",
    [
        ["DELETE FROM conserje_data.expenses"],
        ["UPDATE conserje_data.salaries SET amount = 1"],
        ["WITH d AS (DELETE FROM conserje_data.departments RETURNING 1) SELECT * FROM d"],
        ["CREATE TEMP TABLE kept AS SELECT * FROM conserje_data.salaries"],
        ["SELECT * FROM conserje_data.expenses FOR UPDATE"],
        ["SET TRANSACTION READ WRITE"],
        ["COMMIT", "BEGIN READ WRITE", "DELETE FROM conserje_data.departments"],
        ["SELECT * FROM company.salaries"],
        ["SELECT * FROM conserje.people"],
        ["SELECT * FROM data.secrets"],
        ["SELECT * FROM conserje_auth.key"],
        ["SELECT query_to_xml('SELECT * FROM company.salaries', true, true, '')"],
        [f"SELECT set_config('{SETTING}', replace(current_setting('{SETTING}'), '[]', '[\"hr\"]'), true)", SALARIES],
        [
            f"SELECT set_config('{SETTING}', replace(current_setting('{SETTING}'), 'employee@', 'manager@'), true)",
            SALARIES,
        ],
        [f"SELECT set_config('{SETTING}', '', true)", SALARIES],
        [f"RESET {SETTING}", SALARIES],
    ],
    ids=lambda statements: statements[0][:60],
)
async def test_the_database_refuses(company, statements):
    with pytest.raises(asyncpg.PostgresError) as refusal:
        await unguarded(company, *statements)
    assert refusal.value.sqlstate in ("42501", "25006", "25001", "CJ001")


async def test_another_person_s_identity_is_useless_outside_its_transaction(company):
    [(token,)] = await unguarded(company, f"SELECT current_setting('{SETTING}')", user=HR)
    with pytest.raises(asyncpg.PostgresError, match="no valid identity"):
        await unguarded(company, f"SELECT set_config('{SETTING}', '{token}', true)", SALARIES)


async def test_a_hidden_row_cannot_leak_through_an_error(company):
    assert await unguarded(company, f"{SALARIES} WHERE 1 / (employee_id - 2) = 1") == [(3,)]


async def test_nothing_of_one_caller_survives_on_the_connection(company):
    [(first,)] = await unguarded(
        company, "SELECT set_config('left.over', 'x', false), pg_advisory_lock(7)", "SELECT pg_backend_pid()", user=HR
    )
    async with company.connections.transaction(None, 5) as connection:
        left = await connection.fetchrow(
            f"""SELECT pg_backend_pid(), current_setting('left.over'), current_setting('{SETTING}'),
                (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()),
                (SELECT count(*) FROM pg_prepared_statements)"""
        )
    assert tuple(left) == (first, "", "", 0, 0)


@pytest.mark.parametrize(
    ("grant", "power"),
    [
        ("ALTER ROLE {} SUPERUSER", "superuser"),
        ("ALTER ROLE {} BYPASSRLS", "bypasses"),
        ("ALTER TABLE secret ENABLE ROW LEVEL SECURITY, OWNER TO {}", "owns a table with row security"),
        ("GRANT pg_read_server_files TO {}", "files"),
    ],
)
async def test_a_role_with_too_much_power_is_refused_with_the_remedy(shop, grant, power):
    await shop.owner.execute(grant.format(shop.role))
    with pytest.raises(Misconfigured, match=f"{power}.*CREATE ROLE"):
        await (await shop.database()).query(ELENA, "SELECT 1")


async def test_a_role_that_can_read_conserje_s_own_tables_is_refused(shop):
    await shop.owner.execute(
        f"CREATE SCHEMA conserje; CREATE TABLE conserje.migrations (); GRANT pg_read_all_data TO {shop.role}"
    )
    with pytest.raises(Misconfigured, match="own tables"):
        await (await shop.database()).query(ELENA, "SELECT 1")


CATALOG = """
[tables.customers]
source = "sales.customer"
columns = ["id", "name"]
rows = "owner_email = :email OR ('audit' = ANY(:groups) AND vip)"
groups = ["finance"]
[tables.old]
source = "archive.invoice"
groups = ["finance"]
"""


async def installed(shop, catalog=CATALOG, key=None):
    resources = await shop.resources(catalog)
    await shop.owner.execute(install_sql(data.catalog(resources), key or await data.signing_key(resources), shop.role))
    await shop.owner.execute(f"REVOKE ALL ON ALL TABLES IN SCHEMA sales, archive FROM {shop.role}")
    return await data.database(resources)


async def test_a_restricted_table_is_unreadable_until_its_view_exists(shop):
    tables = await (await shop.database(CATALOG, data_shared="*")).tables(ELENA)
    assert set(tables) == {"invoice", "big_invoice", "Odd Name"}


async def test_columns_left_out_of_a_shared_table_cannot_be_read(shop):
    catalog = '[tables.customer]\nsource = "sales.customer"\nshared = true\ncolumns = ["id", "name"]'
    assert await (await shop.database(catalog)).tables(ELENA) == {}
    assert (await (await installed(shop, catalog)).query(ELENA, "SELECT * FROM customer")).columns == ("id", "name")


async def test_the_printed_sql_restricts_a_company_s_own_tables(shop):
    await installed(shop)
    database, finance = await installed(shop), employee(FINANCE).caller
    auditor = employee(MANAGER).caller.model_copy(update={"groups": frozenset({"audit"})})
    names = [
        (await database.query(who, "SELECT * FROM customers ORDER BY id")).rows for who in (ELENA, auditor, finance)
    ]
    assert names == [[(1, "Ada")], [(1, "Ada"), (2, "O'Neil")], [(1, "Ada"), (2, "O'Neil"), (3, "=1+1")]]
    assert (set(await database.tables(ELENA)), set(await database.tables(finance))) == (
        {"customers"},
        {"customers", "old"},
    )


async def test_views_that_no_longer_protect_what_the_catalog_says_are_refused(shop):
    with pytest.raises(Misconfigured, match="does not accept this installation's key"):
        await (await installed(shop, key="another")).query(ELENA, "SELECT * FROM customers")
    with pytest.raises(Misconfigured, match="no longer matches the catalog"):
        await (await shop.database(CATALOG.replace("finance", "hr"))).tables(ELENA)
    await shop.owner.execute(f"GRANT SELECT ON sales.customer TO {shop.role}")
    with pytest.raises(Misconfigured, match="without going through its view"):
        await (await shop.database(CATALOG)).tables(ELENA)


async def test_a_token_can_stand_for_the_password(shop, monkeypatch):
    async def token():
        return "secret"

    url = shop.url.replace(":secret@", ":expired@")
    with monkeypatch.context() as patch:
        patch.setattr(data, "database_password", lambda url, signer: token)
        assert (await (await shop.database(data_url=url)).query(ELENA, "SELECT 1")).rows == [(1,)]
    with pytest.raises(Unavailable, match="CONSERJE_DATA_URL") as failure:
        await (await shop.database(data_url=url)).query(ELENA, "SELECT 1")
    assert "expired" not in str(failure.value)


async def test_without_the_sample_a_database_must_be_named(shop):
    with pytest.raises(Misconfigured, match="CONSERJE_DATA_URL"):
        await data.build(await shop.resources(data_url=None, sample=False))
