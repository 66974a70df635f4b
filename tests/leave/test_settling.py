"""Cancelling and deciding: a card is only ever for the request that was named."""

from plugins.base import Denied, Handle, Question
from tests.leave.conftest import COLLEAGUE, MANAGER

CANCEL, DECIDE = "cancel_leave", "decide_leave"


async def send(talk, when):
    conversation = talk()
    await conversation.call("request_leave", when=when)
    return await conversation.approve()


async def test_a_month_without_leave_cancels_nothing(talk):
    await send(talk, "11 to 13 January")
    turn = await talk().call(CANCEL, when="March")
    assert isinstance(turn.outcome, Denied)
    assert "cancelled nothing" in turn.text and "11 January" in turn.text


async def test_cancelling_asks_which(talk):
    numbers = [(await send(talk, day)).reference for day in ("4 March", "6 May")]
    conversation = talk()
    assert len((await conversation.call(CANCEL)).options) == 2
    assert str((await conversation.reply(when="in May")).arguments["request"]) == numbers[1]
    assert str((await conversation.correct(when="March")).arguments["request"]) == numbers[0]
    assert len(conversation.pending) == 1
    assert "cancelled" in (await conversation.approve()).summary


async def test_a_card_is_never_mistaken_for_a_request(talk):
    await send(talk, "4 March")
    conversation = talk()
    await conversation.call("request_leave", when="6 May")
    assert "has not been sent" in (await conversation.call(CANCEL)).text


async def test_one_day_of_a_longer_leave_does_not_cancel_it_all_unasked(talk):
    await send(talk, "1 to 5 March")
    conversation = talk()
    assert "only part of a request" in (await conversation.call(CANCEL, when="5 March")).text
    assert (await conversation.pick(1)).dates == "2027-03-01 2027-03-05"


async def test_a_handle_is_read_again(talk):
    receipt = await send(talk, "4 March")
    await send(talk, "6 May")
    context = {"follows": True, "handles": (receipt.handle,)}
    conversation = talk()
    assert (await conversation.call(CANCEL, context)).dates == "2027-03-04 2027-03-04"
    assert "can't find" in (await talk(COLLEAGUE).call(CANCEL, context)).text
    await conversation.approve()
    assert "already cancelled" in (await talk().call(CANCEL, context)).text
    assert "can't find" in (await talk().call(CANCEL, {"handles": (Handle(kind="leave", ref="999999"),)})).text


async def test_the_manager_is_told_and_decides_by_name_or_from_the_notice(talk):
    (notice,) = (await send(talk, "4 March")).notices
    assert notice.recipient == MANAGER
    theirs = talk(MANAGER)
    assert len((await theirs.call(DECIDE, decision="approve")).options) == 2
    tool, draft = notice.choices[0]
    from_notice = await theirs.call(tool, **draft)
    assert (await theirs.call(DECIDE, decision="approve", person="Elena")).arguments == from_notice.arguments
    (told,) = (await theirs.approve()).notices
    assert (told.recipient, "approved by Marta" in told.text["en"]) == ("employee@example.com", True)


async def test_the_reason_is_on_the_card_and_goes_with_its_decision(talk):
    number, reason = (await send(talk, "4 March")).reference, "we have the trade fair that week"
    theirs = talk(MANAGER)
    turn = await theirs.call(DECIDE, decision="reject", request=number, comment=reason)
    assert reason in str(theirs.tools[DECIDE].preview(turn.outcome.arguments, theirs.attempt().caller, "en"))
    changed = (await theirs.correct(decision="approve")).arguments
    assert (str(changed["request"]), changed["comment"], len(theirs.pending)) == (number, "", 1)


async def test_it_and_the_second_one_are_what_was_just_shown(talk):
    await send(talk, "4 March")
    theirs = talk(MANAGER)
    await theirs.call("leave_status", person="Miguel Ortega")
    assert (await theirs.follow(DECIDE, decision="reject")).arguments["employee"] == "Miguel Ortega"
    second = (await theirs.call("leave_status", to_decide=True)).findings[0].table.rows[1]
    assert (await theirs.follow(DECIDE, position=2)).options == ["Approve", "Reject"]
    assert str((await theirs.pick(1)).arguments["request"]) == second[0]
    assert isinstance((await theirs.follow(DECIDE, position=7, decision="approve")).outcome, Question)


async def test_a_name_with_no_request_decides_nobody_elses(talk):
    assert isinstance((await talk(MANAGER).call(DECIDE, decision="approve", person="Itzel")).outcome, Denied)
    assert "nobody called" in (await talk(MANAGER).call(DECIDE, decision="approve", person="Miguel Zzyzx")).text


async def test_nobody_else_is_offered_a_decision(talk):
    number = (await send(talk, "4 March")).reference
    for user in ("employee@example.com", COLLEAGUE):
        assert isinstance((await talk(user).call(DECIDE, decision="approve", request=number)).outcome, Denied)
