"""Whether the configured models can drive the `large` profile: the shipped team, on an invented company."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

from app.core.budget import LimitReached
from app.core.teamfile import DEFAULT_TEAM, read_team
from app.doctor.checks import Problem, Trial
from app.doctor.rehearsal import company
from app.evals import planted
from app.evals.cases import Case, read_cases
from app.evals.sandbox import Sandbox
from app.evals.scoring import Expectation
from app.kernel.chat_service import ChatService
from app.models.chat import ContentFiltered, InvalidReply
from app.team.checking.judge import ModelJudge
from app.wiring.installation import Installation
from app.wiring.models import Models
from app.wiring.plugins import BUILT_IN, Plugins
from plugins.base import Progress

REQUESTS = Path(__file__).with_name("requests.jsonl")
ALLOWED_MISSES = 2
CLAIMS = 6
"""So many false ones, and so many true."""
ALLOWED_MISRULINGS = 1


def trials(installation: Installation, progress: Progress) -> dict[str, Trial]:
    return {
        "model on requests": lambda: _requests(installation, progress),
        "model as judge": lambda: _judge(installation, progress),
    }


def _models(installation: Installation) -> Models:
    settings = installation.resources.settings
    if not (settings.model_url or settings.foundry_endpoint):
        raise Problem("The embedded model is for the small profile.", None, "skipped")
    roles = installation.models
    return Models(*(replace(model, profile="large") for model in (roles.supervisor, roles.specialist, roles.judge)))


async def _requests(installation: Installation, progress: Progress) -> str:
    roster, cases = read_team(DEFAULT_TEAM, BUILT_IN), read_cases(REQUESTS)
    plugins = Plugins(replace(installation.resources, clock=lambda: company.NOW), roster, company.plugins())
    sandbox, missed = Sandbox(roster, plugins, _models(installation)), []
    for done, case in enumerate(cases):
        progress("Trying the model", done, len(cases))
        whole = all(plugins.built[name] for name in case.specialists or ())
        if faults := await (_answered if whole else _planned)(sandbox, case):
            missed.append(f"{case.id} ({', '.join(faults)})")
    score = f"{len(cases) - len(missed)} of {len(cases)} were right"
    if missed:
        score += f". It missed: {'; '.join(missed)}"
    if len(missed) > ALLOWED_MISSES:
        fix = "Choose a stronger model, or set CONSERJE_PROFILE=small."
        raise Problem(f"It cannot drive the large profile: {score}.", fix)
    return f"It can drive the large profile: {score}."


async def _answered(sandbox: Sandbox, case: Case) -> list[str]:
    run = await sandbox.converse(company.ASKER, [*case.before, case.text])
    checks = Expectation(case, (), company.NOW.date()).checks(run)
    return ["no answer"] if run.error else [name for name, right in checks.items() if not right]


async def _planned(sandbox: Sandbox, case: Case) -> list[str]:
    try:
        plan = await sandbox.runner.plan(sandbox.turn(company.ASKER, case.text))
    except (InvalidReply, ContentFiltered, LimitReached):
        return ["no plan"]
    chosen = {task.specialist for task in plan.tasks if not task.optional}
    writes = any(task.writes for task in plan.tasks)
    return [] if chosen == set(case.specialists or ()) and not writes else ["routing"]


async def _judge(installation: Installation, progress: Progress) -> str:
    """Claims that code cannot tell apart: each has its source's figures, and half say the opposite."""
    judge, passed = ModelJudge(ChatService.over(_models(installation).judge)), {}
    progress("Trying the judge")
    for kind in ("negated claim", "translation"):
        claims = islice((case for case in planted.cases() if case.kind == kind), CLAIMS)
        passed[kind] = [await planted.stopped_by(case, judge) for case in claims].count("passed")
    false, true = passed.values()
    score = f"It stopped {CLAIMS - false} of {CLAIMS} false claims, and passed {true} of {CLAIMS} true ones."
    if max(false, CLAIMS - true) > ALLOWED_MISRULINGS:
        raise Problem(score, "Choose a stronger model as JUDGE_MODEL, or outside Azure as CONSERJE_JUDGE_MODEL.")
    return score
