"""`doctor --try-model`, with a scripted model: this shows its mechanics, and nothing about any real model."""

import json

import pytest

from app.doctor import rehearsal
from app.doctor.checks import attempt
from app.evals import planted
from plugins.base import silent
from tests.azure.commands import conserje
from tests.support.team import Harness, call, claim, plan, task
from tests.team.test_conversation import everything_stored

HOTELS = "Hotels are refunded up to 135 € a night."
REMOTE = "Staff may work from home up to 2 days a week, once their probation has ended."
TRAINING = "Cada persona dispone de 850 € al año para formación."


@pytest.fixture
def harness(resources):
    resources.settings = resources.settings.model_copy(update={"model_url": "http://127.0.0.1/v1"})
    return Harness(resources, "small")  # the trial is of `large`, whichever is configured


async def outcome(harness, name):
    return await attempt(name, rehearsal.trials(harness.installation, silent)[name], None)


def script_right_answers(model):
    policy, book = task("documents", "The policy"), task("actions", "Book it", writes=["create_event"])
    mail = task("actions", "Mail it", writes=["send_mail"])
    plans = [plan(policy), plan(policy), plan(policy), plan(policy), plan(task("actions", "Agenda"))]
    plans += [plan(mail), plan(book), plan(book), plan(book | {"follows": True, "revises": 1})]
    plans += [plan(policy, mail | {"needs": [1], "shares": [1]}), plan(task("data", "Gasto"))]
    model.says("supervisor", *plans, plan(task("leave", "Days")), plan(task("leave", "Días"), task("data", "Gente")))
    quotes = [
        [claim(HOTELS)],
        [claim(REMOTE, 2)],
        [claim("Up to {3 * 135} €.", quote=HOTELS)],
        [],
        [claim(TRAINING, 3)],
    ]
    model.says("documents", *(call("report", findings=findings) for findings in quotes))
    model.says(
        "actions",
        call("agenda", day="mañana"),
        call("send_mail", to=["my manager"], body="The report will be ready on Friday."),
        call("create_event", attendees=["Irene"], day="el martes que viene", time="a las 10", length="media hora"),
        call("create_event", attendees=["Irene"], day="tomorrow", time="15:00", length="30 minutes"),
        call("create_event", time="16:00"),
        call("send_mail", to=["Irene"], body="Here is the training allowance:"),
    )
    model.always("judge", lambda request: rule(request, lambda _: True))


def rule(request, supported):
    claims = json.loads(request.body["messages"][1]["content"])["claims"]
    return {"rulings": [{"supported": supported(one["claim"]), "reason": ""} for one in claims]}


async def test_a_model_that_gets_every_request_right_passes_and_nothing_is_stored(harness, pool):
    script_right_answers(harness.model)
    before = await everything_stored(pool)
    check = await outcome(harness, "model on requests")
    assert (check.status, check.detail) == ("ok", "It can drive the large profile: 12 of 12 were right.")
    assert await everything_stored(pool) == before and not harness.model.unexpected


async def test_a_model_that_cannot_plan_fails_and_each_miss_is_named(harness):
    harness.model.says("supervisor", plan(task("documents", "Hotels"))).always("*", "Sure! Here is my plan.")
    harness.model.says("documents", call("report", findings=[claim(HOTELS)]))
    check = await outcome(harness, "model on requests")
    assert check.status == "failed" and "CONSERJE_PROFILE=small" in check.fix
    assert all(part in check.detail for part in ("1 of 12", "mail (no answer)", "leave (no plan)"))


async def test_a_judge_must_tell_false_claims_from_true_ones(harness):
    false = {case.finding.statement for case in planted.cases() if case.kind == "negated claim"}
    for supported, status, score in (
        (lambda statement: statement not in false, "ok", "stopped 6 of 6 false claims, and passed 6 of 6"),
        (lambda _: True, "failed", "stopped 0 of 6"),
        (lambda _: False, "failed", "passed 0 of 6"),
    ):
        harness.model.always("judge", lambda request, supported=supported: rule(request, supported))
        check = await outcome(harness, "model as judge")
        assert check.status == status and score in check.detail, check


async def test_the_flag_adds_both_checks_and_leaves_the_embedded_model_alone(database_url, tmp_path):
    settings = {"home": tmp_path / "home", "cache": tmp_path / "cache", "database_url": database_url}
    _, diagnosis = await conserje(settings, "doctor", "--try-model", "--json")
    assert [(check["name"], check["status"]) for check in diagnosis["checks"][-2:]] == [
        ("model on requests", "skipped"),
        ("model as judge", "skipped"),
    ]
