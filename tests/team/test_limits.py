import asyncio
import itertools

import pytest

from tests.support.team import call, plan, task
from tests.team.scripts import METRIC

TASKS = plan(task("data", "the spend"), task("documents", "hotels", needs=[1]))


def endless():
    counter = itertools.count()
    return lambda request: call("search", query=f"hotels {next(counter)}")


async def never(request):
    await asyncio.Event().wait()


@pytest.mark.parametrize(
    ("limit", "reply", "named"),
    [
        ("steps = 4", endless(), "steps"),
        ("model_calls = 5", endless(), "model calls"),
        ("tokens = 9000\nmodel_calls = 99\nsteps = 99", endless(), "tokens"),
        ("repeats = 2", call("search", query="hotels"), "repeated work"),
        ("tasks = 1", endless(), "tasks"),
        ("seconds = 3", never, "time"),
    ],
)
async def test_a_model_that_never_stops_is_cut_off_with_what_was_found(make, limit, reply, named):
    team = make(extra=f"[limits]\n{limit}\n")
    team.model.says("supervisor", TASKS).says("data", METRIC).always("documents", reply)
    answer = await team.ask("The spend, then hotels")
    limits = team.assistant.roster.limits
    assert answer.status == "partial" and "31.500" in answer.answer and f"the limit on {named}" in answer.answer
    assert len(team.model.requests) <= limits.model_calls
    assert answer.usage.input_tokens + answer.usage.output_tokens <= limits.tokens
    (escalation,) = await team.assistant.escalations.visible_to(await team.caller())
    assert (escalation.reason, escalation.group) == ("limit", "hr")


async def test_the_same_task_planned_again_and_again_is_cut_off(team):
    team.model.says("supervisor", plan(*[task("data", "the spend")] * 5)).always("data", METRIC)
    answer = await team.ask("The spend")
    assert len(team.ledger.jobs) == 2 and "repeated work" in answer.answer


async def test_parallel_calls_are_counted_one_by_one(make):
    team = make(extra="[limits]\nsteps = 3\n")
    team.model.says("supervisor", plan(task("data", "the spend")))
    team.model.says("data", [call("metric", query=str(n)) for n in range(20)])
    await team.ask("The spend")
    assert len(team.ledger.jobs) == 3


async def test_a_stopped_run_leaves_nothing_running(team):
    started, before = asyncio.Event(), asyncio.all_tasks()

    async def hang(request):
        started.set()
        await never(request)

    team.model.says("supervisor", TASKS).says("data", hang)
    asking = asyncio.create_task(team.ask("The spend", run_id="stopped"))
    await started.wait()
    asking.cancel()
    with pytest.raises(asyncio.CancelledError):
        await asking
    for _ in range(20):
        await asyncio.sleep(0)
    assert asyncio.all_tasks() == before and not team.model.shown("documents")
    assert [e.type for e in await team.assistant.archive.trace(await team.caller(), "stopped")][-1] == "task"
