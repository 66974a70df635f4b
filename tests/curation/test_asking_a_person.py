"""`ask_person`: by asking for it, and from an unanswered question."""

from datetime import UTC, datetime, timedelta

import pytest

from app.store import retention
from app.store.escalations import Escalations
from app.wiring.operations import Operations
from plugins.base.errors import Conflict, InvalidInput
from tests.curation.scripts import HR, IT, LAPTOP, ticket, unanswered
from tests.support.team import Harness, call, plan, restated, task

OWN_GROUPS = """extends = "default"
[groups.desk]
name = "Help desk"
subjects = ["computers"]
mail = "help@desk.example"
[groups.legal]
name = "Legal"
subjects = ["contracts"]
"""


@pytest.fixture
def team(resources):
    return Harness(resources)


async def threads(team, user):
    return await team.assistant.escalations.visible_to(await team.caller(user))


@pytest.mark.parametrize("profile", ["large", "small"])
async def test_a_ticket_reaches_its_group_alone_and_only_once_approved(resources, profile):
    team = Harness(resources, profile)
    if profile == "large":
        ticket(team.model)
    else:
        team.model.always("supervisor", restated((LAPTOP, "ask_person"))).says("escalations", '"it"')
    [card] = (await team.ask(LAPTOP)).proposals
    assert (card.tool, card.arguments["group"], card.origins["text"]) == ("ask_person", "it", "employee")
    assert dict(card.preview.fields) == {"To": "IT", "From": "Elena Navarro <employee@example.com>", "Message": LAPTOP}
    assert await threads(team, IT) == []
    assert [(await team.approve(card)).state for _ in range(2)] == ["done", "done"]
    [thread] = await threads(team, IT)
    assert (thread.shared, thread.reason, await threads(team, HR)) == ({"question": LAPTOP}, "asked", [])
    assert len(await team.assistant.messages.undelivered((await team.caller(IT)).id)) == 1


async def test_an_unanswered_question_offers_one_card_which_can_be_sent_elsewhere(team):
    answer, caller = await team.ask(unanswered(team.model, "Where are bicycles kept?")), await team.caller()
    assert (answer.offer.name, await team.pending()) == ("HR", [])
    card = await team.assistant.ask_person(caller, answer.run_id)
    assert (card.arguments["text"], card.origins["text"]) == ("Where are bicycles kept?", "employee")
    assert (await team.assistant.ask_person(caller, answer.run_id)).id == card.id
    for changes, words in (
        ({"group": "Legal"}, "HR, Finance, IT"),
        ({"text": " "}, "Write"),
        ({"mail": "a@b.c"}, "mail"),
    ):
        with pytest.raises(InvalidInput, match=words):
            await team.assistant.approvals.edit(caller, card.id, changes)
    await team.approve(await team.assistant.approvals.edit(caller, card.id, {"group": "informatica"}))
    assert (len(await threads(team, IT)), await threads(team, HR)) == (1, [])


async def test_a_sensitive_matter_offers_nobody(team):
    team.model.always("documents", call("report", findings=[])).says("supervisor", plan(task("documents", "What now?")))
    answer = await team.ask("My boss harasses me, what now?")
    with pytest.raises(Conflict):
        await team.assistant.ask_person(await team.caller(), answer.run_id)


async def test_a_group_with_an_address_gets_mail_and_one_with_nobody_a_warning(resources, tmp_path, pool):
    (path := tmp_path / "team.toml").write_text(OWN_GROUPS, encoding="utf-8")
    team = Harness(resources, team=path)
    [card] = (await team.ask(ticket(team.model, group="desk"))).proposals
    assert "help@desk.example" in dict(card.preview.fields)["To"] and card.preview.warnings == ()
    assert "mailbox" in (await team.approve(card)).receipt.summary
    assert await pool.fetchval("SELECT count(*) FROM office.messages m WHERE m::text LIKE '%help@desk.example%laptop%'")
    assert await threads(team, "employee@example.com") == []
    [card] = (await team.ask(ticket(team.model, group="legal"))).proposals
    assert "nobody in Legal" in card.preview.warnings[0]


async def test_a_group_that_does_not_exist_is_asked_about(team):
    team.model.always("escalations", call("ask_person", group="facilities"))
    asked = await team.ask(ticket(team.model, group="facilities"))
    assert asked.status == "needs_input" and "3. IT" in asked.answer
    [card] = (await team.ask("3", asked)).proposals
    assert (card.arguments["group"], card.arguments["text"]) == ("it", LAPTOP)


async def test_a_fault_after_it_was_stored_is_no_second_ticket(team, monkeypatch):
    store = Escalations.open

    async def lose_the_reply(*arguments):
        await store(*arguments)
        raise TimeoutError

    monkeypatch.setattr(Escalations, "open", lose_the_reply)
    assert (await team.approve((await team.ask(ticket(team.model))).proposals[0])).state == "done"
    assert len(await threads(team, IT)) == 1


async def test_erasure_and_retention_take_it(team, pool):
    for user in ("manager@example.com", HR):
        await team.approve((await team.ask(ticket(team.model), user=user)).proposals[0], user=user)
    await Operations(team.installation).erase("manager@example.com")
    assert await pool.fetchval("SELECT count(*) FROM conserje.escalations") == 1
    await retention.purge(pool, datetime.now(UTC) + timedelta(minutes=1))
    assert await threads(team, IT) == []
