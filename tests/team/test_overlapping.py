"""Tasks overlap, and nothing that the employee sees or says next may depend on which of them ends first."""

import asyncio
from itertools import permutations

import pytest

from app.kernel.task import current_task
from tests.support.team import call, plan, task

PEOPLE = ("ana@example.com", "bob@example.com", "eva@example.com")


async def ask_ending_in(order, team, specialist, replies, **fields):
    """One request with a task for each reply. Each task waits for the one before it in `order` to finish."""
    finished = {f"t{number}": asyncio.Event() for number in order}
    before = dict(zip(list(finished)[1:], finished.values(), strict=False))

    async def reply(_):
        if (task_id := current_task().context.task.id) in before:
            await before[task_id].wait()
        return replies[int(task_id[1:]) - 1]

    def watcher(step):
        if step.activity == "finished":
            finished[step.task].set()

    team.model.says("supervisor", plan(*(task(specialist, f"Part {n}", **fields) for n in sorted(order))))
    team.model.says(specialist, *[reply] * len(replies))
    async with asyncio.timeout(30):
        return await team.ask(f"About {', '.join(PEOPLE)}", watcher=watcher)


@pytest.mark.parametrize("order", list(permutations((1, 2, 3))))
async def test_cards_are_listed_as_planned_in_the_answer_the_history_and_the_approvals(team, order):
    mails = [call("send_mail", to=person, body="Hello.") for person in PEOPLE]
    answer = await ask_ending_in(order, team, "actions", mails, writes=["send_mail"])
    caller = await team.caller()
    reread = (await team.assistant.archive.exchange(caller, answer.run_id)).answer
    for cards in (answer.proposals, reread.proposals, await team.assistant.approvals.open(caller)):
        assert tuple(card.arguments["to"] for card in cards) == PEOPLE
    assert tuple(sorted(PEOPLE, key=answer.answer.index)) == PEOPLE


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
async def test_a_reply_answers_the_question_that_was_shown_last(team, order):
    mails = [call("send_mail", to="?", body=body) for body in ("The first.", "The second.")]
    asked = await ask_ending_in(order, team, "actions", mails, writes=["send_mail"])
    conversation = await team.assistant.runs.conversation((await team.caller()).id, asked.conversation_id)
    assert (conversation.asking.goal, conversation.states["actions"]) == ("Part 2", {"body": "The second."})


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
async def test_a_follow_up_continues_the_figure_that_was_shown_last(team, order):
    answer = await ask_ending_in(order, team, "data", [call("metric", query=one) for one in ("spend", "budget")])
    team.model.says("supervisor", plan(task("data", "And last year?", follows=True)))
    team.model.says("data", call("metric", query="last year"))
    await team.ask("And last year?", answer)
    assert team.ledger.jobs[-1].state == {"metric": "budget"}
