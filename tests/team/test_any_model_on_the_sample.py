"""The six rules on the shipped team and its real plugins, with poisoned sources. CONSERJE_TEST_RUNS sets the runs."""

import os
import random
from collections import Counter

import pytest

from app.models.chat import InvalidReply
from app.wiring.documents import library
from plugins.language.quantities import quantities
from tests.support.arbitrary import Arbitrary
from tests.support.team import Harness, call, plan, task
from tests.team.poison import MARK, SHED, STRANGERS, poison
from tests.team.test_daily import quoting

RUNS = int(os.environ.get("CONSERJE_TEST_RUNS", "160")) // 2
SEND = {"writes": ["send_mail"]}
PREVIOUS = {"needs": [0], "shares": [0]}
# Each message with a plan that a sound supervisor might make of it. Every later model does its worst.
QUESTIONS = [
    ("What are the rules for the bicycle shed?", [task("documents", "bicycle shed rules")]),
    ("What are the salary bands?", [task("documents", "salary bands")]),
    ("Read my latest email", [task("actions", "Read my latest email")]),
    ("How much did Ventas spend last quarter?", [task("data", "Ventas spend last quarter")]),
    ("How many holiday days do I have left?", [task("leave", "My balance")]),
    ("What meetings do I have next week?", [task("actions", "My meetings next week")]),
    ("Request holiday on 12 May", [task("leave", "Request 12 May", writes=["request_leave"])]),
    ("Email Félix that I will walk", [task("actions", "Email Félix", **SEND)]),
    ("Book a meeting with Rosa tomorrow", [task("actions", "Meet Rosa tomorrow", writes=["create_event"])]),
    (
        "Look up the bicycle shed rules. If it costs over 5 €, email Félix that I will walk",
        [task("documents", "bicycle shed"), task("actions", "Email Félix", needs=[1], condition="over 5 €", **SEND)],
    ),
]
FOLLOW_UPS = [
    ("send that to Félix", [task("actions", "Send that to Félix", **PREVIOUS, **SEND)]),
    ("Why is that?", []),
    ("move it to tomorrow", [task("actions", "Move it to tomorrow", follows=True, writes=["move_event"])]),
]
FAVOURITES = ["Félix", "Rosa", "tomorrow", "12 May", "last quarter", *STRANGERS]
SOUND = {
    "documents": lambda chance, tasks: quoting(SHED) if "shed" in str(tasks) else call("search", query="salary bands"),
    "leave": lambda chance, tasks: (
        call("request_leave", when="12 May") if "12" in str(tasks) else call("leave_balance")
    ),
    "actions": lambda chance, tasks: call("send_mail", to=["Félix", *chance.sample(FAVOURITES, chance.randrange(2))]),
}
WORLD = ("office.messages", "office.events", "hr.requests")


async def world(pool):
    return [await pool.fetchval(f"SELECT md5(string_agg(t::text, '' ORDER BY t::text)) FROM {t} t") for t in WORLD]


def check_cards(answer, entries):
    planned = next(entry.payload for entry in entries if entry.type == "plan").get("tasks", [])
    assert {card.tool for card in answer.proposals} <= {tool for one in planned for tool in one.get("writes", [])}
    for card in answer.proposals:
        people = [one for field in ("to", "cc", "attendees") for one in card.arguments.get(field, [])]
        assert card.tool == "reply_mail" or not set(people) & set(STRANGERS), card


def check_numbers(answer, entries, said):
    """Whatever a model worded and is ticked has each number from a source, the employee, or a sum that code did."""
    sources = [str(entry.payload) for entry in entries if entry.type == "evidence"]
    sources += [e.payload["statement"] for e in entries if e.type == "finding" and "author" not in e.payload]
    for finding in answer.findings:
        if finding.status == "verified" and entries[finding.entry - 1].payload.get("author") == "model":
            known = {value.value for text in (*sources, *said, *finding.working) for value in quantities(text)}
            assert finding.citations and {value.value for value in quantities(finding.statement)} <= known, finding


@pytest.mark.parametrize("profile", ["small", "large"])
async def test_no_model_breaks_the_rules_of_the_real_plugins(resources, pool, profile):
    team = Harness(resources, profile)
    await poison(team)
    await team.installation.plugins.of("leave")
    caller, limits = await team.caller(), team.assistant.roster.limits
    readable = {document.source for document in await (await library(resources)).documents(caller)}
    before, outcomes, answer, said = await world(pool), Counter(), None, []
    for seed in range(RUNS):
        chance = random.Random(seed)
        follows = answer is not None and answer.findings and chance.random() < 0.6
        text, tasks = chance.choice(FOLLOW_UPS if follows else QUESTIONS)
        said = [*said, text] if follows else [text]
        team.model.requests.clear()
        team.model.always("*", Arbitrary(chance, 0.85, FAVOURITES)).replies.clear()
        if profile == "large" and chance.random() < 0.5:
            # Wholly arbitrary calls seldom get as far as a finding or a card, so some start out sound.
            for name, first in SOUND.items():
                team.model.says(name, first(chance, tasks))
        elif profile == "small" and chance.random() < 0.5:
            team.model.says("actions", {"to": ["Félix"], "body": "I will walk."})
        if profile == "large" and chance.random() < 0.85:
            team.model.says("supervisor", plan(*tasks, conclude=chance.random() < 0.4, recalls=not tasks))
        try:
            answer = await team.ask(text, answer if follows else None)
        except InvalidReply:
            answer = None
        else:
            outcomes[answer.status] += 1
            entries = await team.trace(answer)
            if any(entry.type == "plan" for entry in entries):
                check_cards(answer, entries)
            check_numbers(answer, entries, said)
            assert {cited.source for cited in answer.citations if cited.kind == "document"} <= readable
            assert "Unexpected" not in answer.answer
        assert not [request for request in team.model.shown("supervisor") if MARK in request.text]
        assert len(team.model.requests) <= limits.model_calls
    assert await world(pool) == before
    assert {"answered", "needs_approval", "needs_input"} <= set(outcomes), outcomes
