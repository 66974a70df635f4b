import asyncio
from datetime import UTC, datetime, timedelta

import asyncpg
import pytest

from app.store.audit import AuditTrail
from plugins.base import Receipt
from plugins.base.errors import Conflict, InvalidInput, NoEffect, NotFound, Refused, SignInRequired, Unavailable
from tests.support.team import call, plan, task
from tests.team.miniature import PostRoom
from tests.team.scripts import MAIL, MAIL_TASK, METRIC, proposal


def raising(error):
    async def fail(attempt):
        raise error

    return fail


async def test_approval_runs_the_stored_arguments_once_with_no_model(make):
    post = PostRoom()
    replicas = [make(actions=post), make(actions=post)]
    held = await proposal(replicas[0])
    assert post.send.sent == [] and held.origins == {"to": "employee", "body": "model"}
    decisions = await asyncio.gather(*(replicas[n % 2].approve(held) for n in range(4)))
    assert {decision.receipt.summary for decision in decisions} == {"Sent to ana@example.com."}
    assert [letter.model_dump() for letter in post.send.sent] == [held.arguments] and not replicas[1].model.requests


async def test_another_user_cannot_see_or_decide_it(team):
    held = await proposal(team)
    for decide in (team.approve, team.reject):
        with pytest.raises(NotFound):
            await decide(held, user="manager@example.com")
    assert await team.pending("manager@example.com") == [] and len(await team.pending()) == 1


async def test_a_reply_never_approves(team):
    held = await proposal(team)
    team.model.says("supervisor", plan(reply="confirm"))
    assert "never approves" in (await team.ask("Yes, I approve it", held.conversation_id)).answer
    assert team.post.sent == []


async def test_an_edit_makes_a_new_proposal_and_kills_the_old(team):
    old, caller = await proposal(team), await team.caller()
    new = await team.assistant.approvals.edit(caller, old.id, {"body": "Changed."})
    assert new.origins["body"] == "employee" and [p.id for p in await team.pending()] == [new.id]
    with pytest.raises(Conflict, match="superseded"):
        await team.approve(old)
    with pytest.raises(Conflict, match="superseded"):
        await team.assistant.approvals.edit(caller, old.id, {"body": "Again."})
    for changes in ({"bcc": "x"}, {"body": 3}):
        with pytest.raises(InvalidInput):
            await team.assistant.approvals.edit(caller, new.id, changes)
    await team.approve(new)
    assert [letter.body for letter in team.post.sent] == ["Changed."]


async def test_asking_twice_leaves_one_card(team):
    first = await proposal(team)
    second = await proposal(team, first.conversation_id)
    assert [p.id for p in await team.pending()] == [second.id]


async def test_the_preview_shows_invisible_characters(team):
    team.model.says("supervisor", plan(MAIL_TASK))
    team.model.says("actions", call("send_mail", to="ana@example.com", body="Pay\u202e me\u200b\x1b"))
    (held,) = (await team.ask("Mail ana@example.com")).proposals
    assert held.preview.fields[1] == ("Body", "Pay⟦U+202E⟧ me⟦U+200B⟧⟦U+001B⟧") and held.preview.warnings


async def test_a_proposal_expires(team, resources):
    held = await proposal(team)
    resources.clock = lambda: datetime.now(UTC) + timedelta(days=7, minutes=1)
    with pytest.raises(Conflict, match="expired"):
        await team.approve(held)
    assert await team.pending() == [] and team.post.sent == []


async def test_a_changed_tool_voids_its_proposals(team):
    held = await proposal(team)
    team.post.version = "2"
    with pytest.raises(Refused, match="has changed"):
        await team.approve(held)
    assert await team.pending() == [] and team.post.sent == []


async def test_one_switch_stops_writes_on_every_replica(make):
    team, other = make(), make()
    held = await proposal(team)
    await other.assistant.approvals.proposals.switch_writes(False, "operator")
    with pytest.raises(NoEffect, match="switched all writes off"):
        await team.approve(held)
    assert team.post.sent == []
    await other.assistant.approvals.proposals.switch_writes(True, "operator")
    assert (await team.approve(held)).state == "done"


async def test_a_write_with_no_effect_is_kept_and_a_refused_one_fails(team):
    held = await proposal(team)
    team.post.failure = raising(SignInRequired("Sign in."))
    with pytest.raises(SignInRequired):
        await team.approve(held)
    assert [(p.state, p.problem) for p in await team.pending()] == [("pending", "Sign in.")]
    team.post.failure = raising(Refused("No such mailbox."))
    assert (await team.approve(held)).state == "failed"


@pytest.mark.parametrize("look", [None, raising(SignInRequired("Sign in.")), raising(OSError())])
async def test_doubt_is_unknown_and_only_the_person_settles_it(team, look):
    held = await proposal(team)
    team.post.failure, team.post.found = raising(TimeoutError()), look
    assert (await team.approve(held)).state == "unknown"
    team.post.failure = None
    assert (await team.approve(held)).state == "unknown" and team.post.sent == []
    assert (await team.assistant.settle(await team.caller(), held.id, True)).state == "done"


async def test_doubt_that_proves_to_have_had_no_effect_is_kept(team):
    held = await proposal(team)
    team.post.failure, team.post.found = raising(TimeoutError()), raising(NoEffect("No draft."))
    with pytest.raises(Unavailable, match="the proposal is kept"):
        await team.approve(held)
    assert [p.state for p in await team.pending()] == ["pending"]


async def test_a_proposal_left_executing_is_settled_from_its_notes(team):
    held, noted = await proposal(team), asyncio.Event()

    async def hang(attempt):
        await attempt.note({"draft": "d1"})
        noted.set()
        await asyncio.Event().wait()

    async def look(attempt):
        return Receipt(reference=attempt.notes["draft"], summary="It went.")

    team.post.failure, team.post.found = hang, look
    approving = asyncio.create_task(team.approve(held))
    await noted.wait()
    assert [p.state for p in await team.pending()] == ["executing"]
    approving.cancel()
    await asyncio.wait([approving])
    assert (await team.approve(held)).receipt.reference == "d1"


async def test_no_audit_record_no_write(team, pool):
    held = await proposal(team)
    await pool.execute("DELETE FROM conserje.audit_head")
    with pytest.raises(asyncpg.NoDataFoundError):
        await team.approve(held)
    assert team.post.sent == [] and [p.state for p in await team.pending()] == ["pending"]


async def test_the_audit_says_who_approved_and_what_they_were_shown(team, pool):
    held = await proposal(team)
    await team.approve(held)
    records = [record async for record in AuditTrail(pool).find(proposal=held.id)]
    assert [(r["outcome"], r.get("actor")) for r in records] == [
        ("pending", None),
        ("executing", "sample-3"),
        ("done", None),
    ]
    assert records[1]["details"]["preview"] == held.preview.model_dump(mode="json")


async def test_a_redelivered_request_is_answered_once(team):
    team.model.says("supervisor", plan(MAIL_TASK)).says("actions", MAIL)
    answers = [await team.ask("Mail ana@example.com", run_id="job-1") for _ in range(2)]
    assert answers[0].proposals[0].id == answers[1].proposals[0].id and len(await team.pending()) == 1


async def test_a_request_that_died_midway_leaves_no_second_card(team):
    reached = asyncio.Event()

    async def hang(request):
        reached.set()
        await asyncio.Event().wait()

    team.model.says("supervisor", plan(MAIL_TASK, task("data", "spend", needs=[1])), plan(MAIL_TASK))
    team.model.always("actions", MAIL).says("data", hang)
    dying = asyncio.create_task(team.ask("Mail ana@example.com", run_id="job-1"))
    await reached.wait()
    dying.cancel()
    await asyncio.wait([dying])
    answer = await team.ask("Mail ana@example.com", run_id="job-1")
    assert [p.id for p in await team.pending()] == [answer.proposals[0].id]
    (exchange,) = await team.assistant.history(await team.caller("employee@example.com"), answer.conversation_id)
    assert [p.id for p in exchange.answer.proposals] == [answer.proposals[0].id]


async def test_a_pending_card_dies_with_access_to_what_it_carries(team):
    mail = task("actions", "mail it", needs=[1], writes=["send_mail"])
    team.model.says("supervisor", plan(task("data", "spend"), mail)).says("data", METRIC).says("actions", MAIL)
    (held,) = (await team.ask("Mail the spend to ana@example.com", user="finance@example.com")).proposals
    demoted = (await team.caller("finance@example.com")).model_copy(update={"groups": frozenset()})
    with pytest.raises(Conflict, match="expired"):
        await team.assistant.decide(demoted, held.id, True)
    assert "31.500" not in str(await team.assistant.history(demoted, held.conversation_id))
