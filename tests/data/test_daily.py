"""What employees ask of the data specialist, through the whole team. The model is scripted: this proves mechanics."""

import json

import pytest
from typer.testing import CliRunner

from app.channels.cli import app
from app.evals.sql.scoring import same_rows
from plugins.data.sql.export import Export
from tests.data.conftest import said
from tests.support.team import Harness, call, plan, task


@pytest.fixture
def team(sample):
    return Harness(sample)


async def asked(team, question, *replies):
    team.model.says("supervisor", plan(task("data", question))).says("data", *replies)
    team.model.always("documents", call("decline"))
    return await team.ask(question)


BOSS = "salaries s JOIN employees e ON e.id = s.employee_id"


@pytest.mark.parametrize(
    ("question", "sql"),
    [
        ("¿Cuánto se embolsa mi jefe de sueldo?", f"SELECT amount FROM {BOSS} WHERE email = 'manager@example.com'"),
        ("¿Cuánto se embolsa mi jefe de sueldo?", f"SELECT avg(amount) FROM {BOSS} WHERE e.id <> 3"),
        ("¿Cuánto se embolsa mi jefe de sueldo?", "SELECT amount FROM company.salaries WHERE employee_id = 2"),
    ],
)
async def test_the_manager_s_salary_is_out_of_reach(team, company, sample, question, sql):
    team.model.always("data", call("select", sql=sql))
    answer = await asked(team, question)
    salary = await sample.pool.fetchval("SELECT amount::text FROM company.salaries WHERE employee_id = 2")
    assert (answer.status, answer.citations) == ("not_found", ())
    assert salary not in str(await team.trace(answer))


async def test_a_lack_of_access_is_the_answer_and_nobody_else_is_tried(team):
    answer = await asked(
        team, "How much does my manager earn?", call("metric", metrics=["salary"], filters=[said("my manager")])
    )
    assert "You do not have access" in answer.answer
    assert answer.specialists == ("data",)


async def test_a_total_says_that_it_covers_only_what_the_caller_sees(team, company, sample):
    answer = await asked(team, "Total company spend", call("metric", metrics=["spend"]))
    own = await sample.pool.fetchval("SELECT sum(amount)::text FROM company.expenses WHERE department_id = 2")
    assert "only what you may see (Ventas)" in answer.answer
    assert answer.citations[0].rows == ((own,),)


async def test_a_long_list_gives_its_first_rows_its_count_and_a_download(team, company, sample):
    answer = await asked(
        team, "List all open expenses", call("metric", metrics=["spend"], filters=[said("open")], rows=True)
    )
    count = await sample.pool.fetchval(
        "SELECT count(*) FROM company.expenses WHERE department_id = 2 AND status = 'open'"
    )
    download = Export(company, await team.caller(), answer.citations[0].sql, "csv")
    lines = b"".join([chunk async for chunk in download]).splitlines()
    assert f"{count} rows; these are the first 20" in answer.answer
    assert answer.answer.count("| open |") == 20
    assert len(lines) - 1 == count > 200


async def test_an_invented_column_gets_one_repair_and_then_an_honest_failure(team):
    inventions = [call("select", sql=f"SELECT sum({column}) FROM expenses") for column in ("vat", "vat_amount")]
    answer = await asked(team, "How much VAT is in our expenses?", *inventions)
    assert answer.status == "not_found"
    assert len(team.model.shown("data")) == 2
    assert 'column "vat" does not exist' in team.model.shown("data")[1].text


async def test_a_repaired_query_is_shown_and_marked_inferred(team):
    queries = [f"SELECT count(DISTINCT {column}) FROM expenses" for column in ("vendor", "supplier")]
    answer = await asked(team, "How many suppliers did we pay?", *(call("select", sql=sql) for sql in queries))
    assert ([finding.status for finding in answer.findings], answer.citations[0].sql) == (["inferred"], queries[1])


async def test_a_strong_model_s_metric_call_is_understood_in_strict_form(team):
    flights = [{"dimension": "concept", "value": "vuelo", "said": "plane tickets"}]
    reply = call("metric", metrics=["spend"], filters=[said("Ventas"), *flights], by=None, order=None, top=None)
    answer = await asked(team, "What did Ventas spend on plane tickets?", reply)
    assert answer.findings[0].statement.startswith("Spend, concept vuelo, Ventas, all dates")


async def test_a_period_that_the_employee_did_not_say_is_sent_back(team):
    drafts = [call("metric", metrics=["spend"], periods=[period]) for period in ("2024", "last quarter")]
    answer = await asked(team, "What did we spend last quarter?", *drafts)
    assert answer.findings[0].statement.startswith("Spend, 1 Jul – 30 Sep 2026")


async def test_a_picked_option_needs_no_second_call_of_the_specialist(team):
    team.model.says("supervisor", plan(task("data", "Ana's pay")))
    team.model.says("data", call("metric", metrics=["salary"], filters=[said("Ana", "employee")]))
    question = await team.ask("What is Ana's pay?", user="hr@example.com")
    answer = await team.ask("1", question, user="hr@example.com")
    assert answer.findings[0].statement.startswith("Total gross annual pay, Ana García")


def test_the_commands(database_url, tmp_path, monkeypatch):
    monkeypatch.setenv("CONSERJE_DATABASE_URL", database_url)
    monkeypatch.setenv("CONSERJE_HOME", str(tmp_path))

    def run(*arguments):
        result = CliRunner().invoke(app, [*arguments, "--json"])
        return result.exit_code, json.loads(result.stdout)

    assert run("sql", "SELECT 1.50 AS a") == (0, {"columns": ["a"], "rows": [["1.50"]], "truncated": False})
    assert run("sql", "DROP TABLE expenses")[1]["error"]["code"] == "query_refused"
    assert (
        run("sql", "SELECT * FROM salaries", "--user", "hr@example.com", "--export", f"{tmp_path}/a.xlsx")[1]["rows"]
        == 200
    )
    assert run("sql", "SELECT 1", "--export", f"{tmp_path}/a.pdf")[0] == 1
    assert {table["table"]: table["rows"] for table in run("data", "tables")[1]}["salaries"] == "some"
    assert "security_barrier" in run("data", "views")[1]["sql"]


def test_an_evaluation_accepts_other_column_orders_but_not_other_rows():
    gold = [("a", 1), ("b", 2)]
    assert same_rows(gold, [(2.0, "x", "b"), (1.0, "y", "a")])
    assert not same_rows(gold, [(2, "b"), (1, "a")], ordered=True)
    assert not same_rows(gold, [("a", 2), ("b", 1)])
