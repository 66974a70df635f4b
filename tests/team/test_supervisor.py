"""The group chat itself: who is selected, what members say, and what the manager makes of it."""

import asyncio
from functools import partial
from types import SimpleNamespace

import pytest

from app.core.contracts import Plan, Report, Task
from app.kernel.group_chat import Member, Supervisor, hold
from tests.team.scripts import METRIC, QUOTE_HOTEL


@pytest.fixture
def heard(monkeypatch):
    events, select, speak, sum_up = [], Supervisor.select_next_agent, Member.invoke_stream, Supervisor.filter_results

    async def selecting(self, *arguments):
        events.append(("selects", (chosen := await select(self, *arguments)).result))
        return chosen

    async def speaking(self, *arguments, **named):
        async for item in speak(self, *arguments, **named):
            events.extend(("reports", self.name, report.ending) for report in item.message.reports)
            yield item

    async def summing_up(self, history):
        summary = await sum_up(self, history)
        events.append(("consolidates", *(report.task.id for report in summary.result.reports)))
        return summary

    monkeypatch.setattr(Supervisor, "select_next_agent", selecting)
    monkeypatch.setattr(Supervisor, "filter_results", summing_up)
    monkeypatch.setattr(Member, "invoke_stream", speaking)
    return events


async def follow(team, **needs):
    goals = {"documents": "hotel limit", "data": "the spend"}
    tasks = (
        Task(id=name, specialist=name, goal=goal, reason="", needs=needs.get(name, ())) for name, goal in goals.items()
    )
    turn = await team.assistant._turn(await team.caller(), "The hotel limit and the spend?", None)
    await team.assistant._begin(turn)
    return await team.assistant.runner().run(turn, Plan(tasks=tuple(tasks)))


@pytest.mark.parametrize(("first", "second"), [("documents", "data"), ("data", "documents")])
async def test_each_speaker_is_selected_before_it_works_in_the_order_that_the_plan_needs(team, heard, first, second):
    for name, reply in {"documents": QUOTE_HOTEL, "data": METRIC}.items():
        team.model.says(name, lambda _, name=name, reply=reply: heard.append(("works", name)) or reply)
    await follow(team, **{second: (first,)})
    turns = [
        event for name in (first, second) for event in (("selects", name), ("works", name), ("reports", name, "done"))
    ]
    assert heard == [*turns, ("consolidates", "documents", "data")]


async def test_independent_tasks_overlap_though_their_members_speak_in_turn(team, heard):
    both = asyncio.Barrier(2)
    for name, reply in {"documents": QUOTE_HOTEL, "data": METRIC}.items():

        async def meet(_, reply=reply):
            await both.wait()
            return reply

        team.model.says(name, meet)
    async with asyncio.timeout(30):
        assert (await follow(team)).status == "answered"
    assert [event[0] for event in heard] == ["selects", "reports"] * 2 + ["consolidates"]


async def test_a_slow_branch_does_not_hold_up_a_quick_one():
    quick_branch_ended, order = asyncio.Event(), []
    needs = {"slow": (), "quick": (), "after slow": ("slow",), "after quick": ("quick",)}
    tasks = [Task(id=name, specialist="one", goal=name, reason="", needs=its) for name, its in needs.items()]

    async def work(task):
        if task.id == "slow":
            await quick_branch_ended.wait()
        if task.id == "after quick":
            quick_branch_ended.set()
        return Report(task=task, ending="done")

    def ready():
        for task in [task for task in tasks if set(task.needs) <= set(order)]:
            tasks.remove(task)
            yield task, partial(work, task)

    agenda = SimpleNamespace(
        ready=ready,
        is_needed=lambda task: any(task.id in other.needs for other in tasks),
        accept=lambda report: order.append(report.task.id),
        consolidated=list,
    )
    async with asyncio.timeout(30):
        await hold([Member(name="one", description="The only one.")], agenda)
    assert order[:2] == ["quick", "slow"] and len(order) == 4
