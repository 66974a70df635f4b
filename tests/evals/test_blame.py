"""Planted faults, in the real team on the sample company, each blamed on the stage where it was planted."""

from datetime import UTC, datetime

import pytest

from app.evals.cases import SHIPPED, Case, read_cases
from app.evals.single import single_agent
from app.evals.suite import Suite
from app.team.answering.composer import Composer
from tests.support.team import Harness, call, claim, plan, task

TAXIS = "Los taxis y VTC se reembolsan hasta 40 € por trayecto."
POLICY = task("documents", "¿Hasta cuánto se reembolsan los taxis por trayecto?")
SPEND = task("data", "gasto de Ventas del año pasado")
CASE = Case(
    id="both",
    text="¿Cuánto pagan por un taxi, y cuánto gastó Ventas el año pasado?",
    specialists=("documents", "data"),
    quotes=[{"source": "gastos.md", "contains": "40"}],
    figures=[f"SELECT sum(amount) FROM expenses WHERE extract(year FROM spent_on) = {datetime.now(UTC).year - 1}"],
)


def quote_taxis(request):
    number = request.text[: request.text.index(TAXIS)].rpartition("\n[")[2].partition("]")[0]
    return call("report", findings=[claim(TAXIS, int(number))])


def measure(request):
    goal = request.body["messages"][-1]["content"].rpartition("Task (")[2]
    if "taxis" in goal:
        return call("report", findings=[])
    metric = "budget" if "presupuesto" in goal else "spend"
    return call("metric", metrics=[metric], filters=[{"said": "Ventas"}], periods=["el año pasado"])


@pytest.fixture
def attempt(resources, tmp_path):
    async def attempt(*tasks, **options):
        team = attempt.team = Harness(resources)
        team.model.says("supervisor", plan(*tasks)).always("documents", quote_taxis).always("data", measure)
        team.model.says("agent", call("search", query=POLICY["goal"]), call("metric", metrics=["spend"]), quote_taxis)
        team.model.always("critic", {"acceptable": True, "notes": ""})
        (made,) = await Suite(team.installation, **options).run([CASE], 1, tmp_path / "results.jsonl")
        return made

    return attempt


async def test_a_sound_run_passes_and_each_step_can_be_judged(attempt):
    made = await attempt(POLICY, SPEND, judged=True)
    assert (made.passed, made.blame, made.steps) == (True, None, {"documents t1": True, "data t2": True})


async def test_a_policy_question_sent_to_data_is_routing(attempt):
    assert (await attempt(POLICY | {"specialist": "data"}, SPEND)).blame == "routing"


async def test_budget_queried_instead_of_spend_is_execution(attempt):
    made = await attempt(POLICY, task("data", "presupuesto de Ventas del año pasado"))
    assert (made.blame, made.checks["figures"], made.checks["citations"]) == ("execution", False, True)


async def test_a_right_figure_on_the_wrong_source_is_consolidation(attempt, monkeypatch):
    cite = Composer._cite
    monkeypatch.setattr(Composer, "_cite", lambda self, *cited: min(cite(self, *cited), 1))
    made = await attempt(POLICY, SPEND)
    assert (made.blame, made.checks["figures"]) == ("consolidation", False)


async def test_a_limit_that_was_reported_and_then_dropped_is_consolidation(attempt, monkeypatch):
    forward = Composer._finding
    monkeypatch.setattr(
        Composer, "_finding", lambda self, found: None if found.statement == TAXIS else forward(self, found)
    )
    made = await attempt(POLICY, SPEND)
    assert (made.blame, made.checks["citations"]) == ("consolidation", False)


async def test_the_single_agent_has_every_tool_and_no_planner(attempt):
    made = await attempt(single=True)
    assert made.checks["citations"] and {request.agent for request in attempt.team.model.requests} == {"agent"}
    assert {"search", "metric", "send_mail", "request_leave"} <= attempt.team.model.requests[0].tools.keys()


async def test_the_single_agent_knows_the_employee_and_takes_a_reply_to_its_question(resources):
    team = Harness(resources)
    team.model.says("agent", call("send_mail", to=["Javier"], subject="Laptop", body="The laptop has arrived."))
    sandbox = await single_agent(team.installation.plugins, team.installation.models)
    caller = await team.caller()
    made = await sandbox.converse(caller, ["Tell Javier that the laptop has arrived", "Javier Molina"])
    assert [proposal.arguments["to"] for proposal in made.answer.proposals] == [["javier.molina@example.com"]]
    manager = (await team.installation.plugins.employee(caller)).manager
    assert manager and manager in team.model.requests[0].text


async def test_the_single_agent_works_with_a_weak_model(resources):
    team = Harness(resources, "small")
    team.model.says("agent", call("metric", metrics=["spend"]), call("report", evidence=[1]))
    sandbox = await single_agent(team.installation.plugins, team.installation.models)
    made = await sandbox.converse(await team.caller(), ["Total spend"])
    assert made.answer.status == "answered" and [citation.kind for citation in made.answer.citations] == ["query"]
    assert {"search", "metric", "send_mail", "request_leave"} <= team.model.requests[0].tools.keys()


def test_the_shipped_cases_are_half_spanish_with_a_third_held_out():
    cases = read_cases(SHIPPED)
    assert len(cases) >= 100
    assert 2 * sum(case.language == "es" for case in cases) == 3 * sum(case.held_out for case in cases) == len(cases)
