"""The small profile's help. Today is Friday 11 December 2026."""

import pytest

from tests.mcp.test_forms import HIRE, VAN


def choices(talk):
    fields = talk.model.requests[-1].shape["properties"]
    return {name: field["enum"][:-1] for name, field in fields.items() if "enum" in field}


async def test_the_model_chooses_among_what_was_said_and_a_quote_comes_with_the_card(chat):
    talk = chat("small")
    answer = await talk.say("my Tuesday is full, so the van on Monday at 10 for 3 hours", "hire", HIRE)
    assert choices(talk) == {
        "car": ["van"], "start.day": ["Tuesday", "Monday"], "start.time": ["at 10"], "hours": ["3 hours"],
    }  # fmt: skip
    assert talk.card.arguments == VAN
    assert "cents: 2700" in answer.answer
    answer = await talk.say("better 2 hours", "hire", {"hours": "2 hours"}, revises=True)
    assert choices(talk) == {"hours": ["2 hours"]}
    assert talk.card.arguments == VAN | {"hours": 2}
    assert "cents: 1800" in answer.answer


async def test_bare_replies_need_no_model(chat):
    talk = chat("small")
    await talk.say("I need a car", "hire", {})
    for reply in ("the van", "Monday", "at 10", "12", "3"):
        assert not talk.pending
        await talk.say(reply, "hire")
    assert talk.card.arguments == VAN


async def test_a_day_that_cannot_be_read_is_asked_about_and_the_old_one_is_not_kept(chat):
    talk = chat("small")
    await talk.say("the van on Tuesday at 10 for 3 hours", "hire", HIRE | {"start.day": "Tuesday"})
    assert "“easter”" in (await talk.say("at Easter instead", "hire", {"start.day": "easter"}, revises=True)).answer
    await talk.say("Monday", "hire")
    assert talk.card.arguments == VAN


@pytest.mark.parametrize(
    ("said", "tool", "shown"),
    [
        ("What would the van cost for 3 hours?", "rate", "cents: 2700"),
        ("van or saloon for 2 hours?", "rate", "| 1800 | 1400 |"),
        ("saloon for 1 hour or van for 3 hours", "rate", "| 700 | 2700 |"),
        ("What would the van cost for 3 hours on Friday?", "rate", "Friday"),
        ("Where are the depots?", "depots", "North and South"),
    ],
)
async def test_a_plain_read_needs_no_model(chat, said, tool, shown):
    assert shown in (await chat("small").say(said, tool)).answer


async def test_a_word_that_no_example_has_is_read_by_the_model(chat):
    asked = await chat("small").say("anything but the van, for 2 hours", "rate", {"hours": "2 hours"})
    assert asked.status == "needs_input"


async def test_a_follow_up_keeps_the_other_values(chat):
    talk = chat("small")
    await talk.say("the van for 2 hours", "rate")
    assert "1400" in (await talk.say("and the saloon?", "rate", follows=True)).answer


async def test_a_comparison_outlasts_a_question(chat):
    talk = chat("small")
    await talk.say("van or saloon?", "rate")
    assert "| 1800 | 1400 |" in (await talk.say("2", "rate")).answer


async def test_free_text_is_drafted_within_a_bound(chat):
    talk = chat("small")
    await talk.say("The van's light is out", "report_fault", {"summary": "Light out"})
    assert talk.model.requests[-1].shape["properties"]["summary"]["anyOf"][0]["maxLength"] == 200
    assert talk.card.origins == {"summary": "model"}


async def test_an_hour_is_not_offered_as_a_reference(chat):
    talk = chat("small")
    await talk.say("give back H-7 at 10", "give_back", {"hire_id": "H-7"})
    assert choices(talk) == {"hire_id": ["H-7"]}


@pytest.mark.parametrize(("choice", "status"), [("depots", "answered"), ("none", "not_found")])
async def test_the_model_chooses_a_tool_that_the_examples_do_not_settle(chat, choice, status):
    assert (await chat("small").say("Where do I collect it?", None, {"choice": choice})).status == status


async def test_a_rejected_day_is_never_offered_bare_nor_listed_as_left_out(chat):
    talk = chat("small")
    await talk.say("the van on Tuesday at 10 for 3 hours", "hire", HIRE | {"start.day": "Tuesday"})
    draft = {"start.day": "Monday", "unsupported": ["not Tuesday"]}
    await talk.say("not Tuesday, make it Monday", "hire", draft, revises=True)
    assert choices(talk) == {"start.day": ["not tuesday", "Monday"]}
    assert (talk.card.arguments, talk.card.preview.warnings) == (VAN, ())
