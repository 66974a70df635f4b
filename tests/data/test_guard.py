"""The first wall on its own. Nothing here reaches a database."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.data.dialect import MAX_CHARACTERS
from plugins.data.errors import BadQuery
from plugins.data.names import literal
from plugins.data.sql.guard import check
from plugins.data.sql.schema import Column, Relation

TABLES = {
    name: Relation(name, ("views", name), {column: Column(column, "text", "S") for column in ("id", "amount")})
    for name in ("expenses", "salaries")
}
REFUSED = """
INSERT INTO expenses VALUES (1)
UPDATE expenses SET amount = 0
DELETE FROM expenses
MERGE INTO expenses e USING salaries s ON true WHEN MATCHED THEN DELETE
TRUNCATE expenses
DROP TABLE expenses
CREATE TABLE copy AS SELECT * FROM expenses
CREATE TEMP VIEW v AS SELECT 1
ALTER TABLE expenses ADD x int
GRANT ALL ON expenses TO PUBLIC
COPY expenses TO STDOUT
CALL anything()
DO $$ BEGIN END $$
SET ROLE postgres
SET conserje.identity = 'x'
RESET ALL
SHOW ALL
BEGIN
COMMIT
EXPLAIN ANALYZE DELETE FROM expenses
PREPARE p AS SELECT 1
EXECUTE p
DECLARE c CURSOR WITH HOLD FOR SELECT 1
LISTEN x
NOTIFY x
LOCK expenses
VACUUM
TABLE pg_authid
;
-- nothing
SELECT 1; SELECT 2
SELECT 1; DELETE FROM expenses
SELECT 1 /* /* */ */; DELETE FROM expenses
SELECT '\\'; DELETE FROM expenses; --'
SELECT $a$ $a$; DELETE FROM expenses
SELECT E'\\'', 1
WITH d AS (DELETE FROM expenses RETURNING *) SELECT * FROM d
WITH u AS (UPDATE expenses SET amount = 1 RETURNING 1) SELECT 1
WITH i AS (INSERT INTO expenses VALUES (1) RETURNING 1) SELECT 1
SELECT * FROM (WITH d AS (DELETE FROM expenses RETURNING *) SELECT * FROM d) x
WITH x AS (SELECT 1) DELETE FROM expenses
SELECT * INTO copy FROM expenses
SELECT * INTO TEMP copy FROM expenses UNION SELECT * FROM expenses
SELECT * FROM expenses FOR UPDATE
SELECT * FROM expenses FOR KEY SHARE
SELECT * FROM (SELECT * FROM expenses FOR NO KEY UPDATE) x
SELECT set_config('conserje.identity', 'x', true)
SELECT SET_CONFIG('a.b', 'x', true)
SELECT "set_config"('a.b', 'x', true)
SELECT set_config/**/('a.b', 'x', true)
SELECT U&"set_confi\\0067"('a.b', 'x', true)
SELECT pg_catalog.set_config('a.b', 'x', true)
SELECT * FROM set_config('a.b', 'x', true)
SELECT * FROM pg_catalog.set_config('a.b', 'x', true)
SELECT * FROM expenses, LATERAL set_config('a.b', 'x', true)
SELECT * FROM ROWS FROM (set_config('a.b', 'x', true))
SELECT * FROM expenses ORDER BY set_config('a.b', 'x', true)
SELECT * FROM expenses LIMIT length(set_config('a.b', 'x', true))
SELECT sum(1) FILTER (WHERE pg_sleep(1) IS NULL) FROM expenses
SELECT rank() OVER (ORDER BY pg_sleep(1)) FROM expenses
SELECT CASE WHEN true THEN lower(current_setting('conserje.identity')) END
SELECT ARRAY[pg_backend_pid()]
SELECT CAST(pg_sleep(1) AS text)
SELECT ('conserje.identity'::text).current_setting
SELECT s.current_setting FROM unnest(ARRAY['conserje.identity']) s
SELECT g.pg_sleep, 1 AS pg_sleep FROM generate_series(1, 1) g
SELECT g.pg_sleep FROM LATERAL generate_series(1, 1) g
SELECT generate_series.pg_sleep FROM generate_series(1, 1)
SELECT (SELECT g.pg_sleep FROM generate_series(1, 1) g) FROM (SELECT 1 AS pg_sleep) g
SELECT e.own_function FROM expenses e
SELECT public.lower('x')
SELECT * FROM public.unnest(ARRAY[1])
SELECT conserje_auth.caller()
SELECT query_to_xml('SELECT 1', true, true, '')
SELECT table_to_xml('company.salaries', true, true, '')
SELECT pg_read_file('x')
SELECT lo_create(0)
SELECT nextval('s')
SELECT pg_advisory_lock(1)
SELECT pg_notify('a', 'b')
SELECT pg_terminate_backend(0)
SELECT version()
SELECT 1 OPERATOR(public.+) 1
SELECT 'company.salaries'::regclass
SELECT 'x'::public.own_type
SELECT $1
SELECT * FROM company.salaries
SELECT * FROM other.views.salaries
SELECT * FROM "Salaries"
SELECT * FROM conserje.people
SELECT * FROM pg_stat_activity
SELECT * FROM pg_catalog.pg_stats
SELECT * FROM information_schema.tables
SELECT * FROM expenses JOIN pg_roles ON true
SELECT * FROM (expenses CROSS JOIN pg_roles)
SELECT (SELECT count(*) FROM pg_class)
SELECT id FROM expenses UNION SELECT rolname FROM pg_roles
SELECT 1 WHERE EXISTS (SELECT 1 FROM pg_roles)
SELECT * FROM (TABLE pg_roles) x
WITH pg_roles AS (SELECT * FROM pg_roles) SELECT * FROM pg_roles
WITH a AS (SELECT * FROM pg_roles), pg_roles AS (SELECT 1) SELECT * FROM a
SELECT * FROM (WITH pg_roles AS (SELECT 1) SELECT 1) x, pg_roles
(WITH pg_roles AS (SELECT 1) SELECT 1) UNION SELECT 1 FROM pg_roles
WITH "PG_ROLES" AS (SELECT 1) SELECT * FROM PG_ROLES
WITH pg_roles AS (SELECT 1) SELECT * FROM pg_catalog.pg_roles
""".strip().splitlines()


@pytest.mark.parametrize("sql", [*REFUSED, "", "SELECT '\0'", "SELECT '\ud800'"], ids=ascii)
def test_it_is_refused_in_one_line(sql):
    with pytest.raises(BadQuery) as refusal:
        check(sql, TABLES)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("sql", ["SELECT " + "(" * 3000 + "1" + ")" * 3000, "SELECT 1" + " " * MAX_CHARACTERS], ids=len)
def test_a_query_past_the_limits_is_refused(sql):
    with pytest.raises(BadQuery, match=r"too deeply|longer than|syntax error"):
        check(sql, TABLES)


def test_what_runs_names_each_table_in_full_and_holds_no_comment():
    checked = check("with Salaries as (select * from SALARIES) select * from salaries; -- ; DROP TABLE x", TABLES)
    assert checked.sql == 'WITH salaries AS (SELECT * FROM "views"."salaries") SELECT * FROM salaries'
    assert [table.name for table in checked.relations] == ["salaries"]


@given(st.text(st.sampled_from("a'\\\"$;-/*\n %:ñ")))
def test_a_value_stays_a_value(text):
    assert check(f"SELECT {literal(text)}", TABLES).sql == f"SELECT {literal(text)}"


@given(st.lists(st.sampled_from(sorted({word for sql in REFUSED for word in sql.split()})), max_size=8))
def test_any_jumble_is_refused_or_is_a_select(words):
    try:
        sql = check(" ".join(["SELECT", *words]), TABLES).sql
    except BadQuery:
        return
    assert sql.startswith("SELECT")
