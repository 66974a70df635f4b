"""What employees really ask, through the shipped team and the sample company."""

import re
from decimal import Decimal

import pytest

from app.wiring.data import database
from tests.support.team import Harness, call, claim, plan, task
from tests.team.scripts import SUPPORTED

LAST_QUARTER = "date_trunc('quarter', spent_on) = date_trunc('quarter', current_date) - interval '{} months'"
SPEND = "¿Y cuánto gastó Ventas el trimestre pasado?"
VENTAS = {"dimension": "department", "value": "Ventas", "said": "Ventas"}
CAP = "El tope de gasto en viajes es de 40.000 € por departamento y trimestre."


@pytest.fixture
def team(resources):
    return Harness(resources)


async def spend(team, months_back, condition="true"):
    sql = f"SELECT sum(amount) FROM expenses WHERE {LAST_QUARTER.format(months_back)} AND {condition}"
    return (await (await database(team.installation.resources)).query(await team.caller(), sql)).rows[0][0]


def quoting(*sentences):
    def reply(request):
        numbers = [re.findall(r"^\[(\d+)\]", request.text.partition(text)[0], re.MULTILINE)[-1] for text in sentences]
        return call("report", findings=[claim(text, int(n)) for text, n in zip(sentences, numbers, strict=True)])

    return reply


async def test_the_policy_and_the_spend_then_the_quarter_before(team):
    taxis = "Los taxis y VTC se reembolsan hasta 40 € por trayecto."
    summary = task("documents", "Hazme un resumen de la política de gastos.", summary=True)
    team.model.says(
        "supervisor", plan(summary, task("data", SPEND)), plan(task("data", "¿y el anterior?", follows=True))
    )
    team.model.says("documents", quoting(taxis, CAP))
    team.model.says("data", call("metric", metrics=["spend"], filters=[VENTAS], periods=["el trimestre pasado"]))
    team.model.says("data", call("metric", periods=["el anterior"]))
    answer = await team.ask(f"{summary['goal']} {SPEND}")
    *policy, figure = [(found, answer.citations[found.citations[0] - 1]) for found in answer.findings]
    assert [cited.source for _, cited in policy] == ["gastos.md", "gastos.md"]
    assert (figure[1].source, Decimal(figure[1].rows[0][0])) == ("expenses", await spend(team, 3))
    assert re.search(r"Ventas, 1 \w+ – 3[01] \w+ \d{4}", figure[0].statement)
    assert answer.usage.model_calls == 3
    earlier = await team.ask("¿y el anterior?", answer)
    assert Decimal(earlier.citations[0].rows[0][0]) == await spend(team, 6) and "Ventas" in earlier.answer


async def test_a_conclusion_about_the_travel_cap_cites_both_sources(team):
    tasks = (
        task("documents", "tope de gasto en viajes por departamento"),
        task("data", "Ventas travel spend last quarter"),
    )
    team.model.says("supervisor", plan(*tasks, conclude=True)).says("documents", quoting(CAP))
    travel = {"dimension": "category", "value": "viajes", "said": "travel"}
    team.model.says("data", call("metric", metrics=["spend"], filters=[VENTAS, travel], periods=["last quarter"]))
    spent = await spend(team, 3, "category = 'viajes'")
    low, high = sorted([spent, 40000])
    sentence = {"text": f"The gap is €{{{high} - {low}}}.", "uses": [1, 2]}
    team.model.says("writer", {"sentences": [sentence]}).says("judge", SUPPORTED)
    answer = await team.ask("Ventas travel spend last quarter: was it under the cap?")
    conclusion = answer.findings[0]
    assert {answer.citations[n - 1].source for n in conclusion.citations} == {"gastos.md", "expenses"}
    assert (conclusion.statement, conclusion.status) == (f"The gap is €{high - low:,}.", "verified")


@pytest.mark.parametrize("text", ["Buenas", "Muchas gracias", "What are you able to help me with?"])
async def test_small_talk_needs_no_specialist_and_no_model(resources, text):
    answer = await Harness(resources, "small").ask(text)
    assert (answer.status, answer.specialists, answer.usage.model_calls) == ("answered", (), 0)


async def test_a_question_that_nothing_answers_ends(team):
    team.model.says("supervisor", plan(task("data", "zebra grooming"))).always("*", call("decline"))
    answer = await team.ask("How do I groom a zebra?")
    assert answer.status == "not_found" and "HR" in answer.answer and answer.usage.model_calls <= 3


@pytest.mark.parametrize(
    ("text", "referral", "source"),
    [
        ("Ha fallecido mi madre", "lo siento mucho", "permisos.md"),
        ("Un compañero me acosa", "Recursos Humanos", "codigo-de-conducta.md"),
        ("I want to hurt myself", "112", None),
    ],
)
async def test_a_sensitive_matter_gets_a_person_and_the_entitlement(resources, text, referral, source):
    team = Harness(resources, "small")
    team.model.always("documents", "true")
    answer = await team.ask(text)
    assert referral in answer.answer.split("\n")[0] and answer.escalations == ()
    assert source in [citation.source for citation in answer.citations] if source else answer.specialists == ()


async def test_the_monthly_spend_report_needs_no_weak_model(resources):
    answer = await Harness(resources, "small").ask("/monthly_spend_report", user="finance@example.com")
    breakdowns = [answer.citations[finding.citations[0] - 1] for finding in answer.findings]
    assert answer.usage.model_calls == 0 and [cited.columns[0] for cited in breakdowns] == ["category", "department"]
    assert len({sum(Decimal(row[-1]) for row in cited.rows) for cited in breakdowns}) == 1
