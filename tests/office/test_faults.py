"""Never twice: approvals through the real team and the real SDK, against a Graph that fails.

CONSERJE_TEST_TRIALS sets the number of random trials.
"""

import asyncio
import itertools
import os
import random
import re
from datetime import timedelta

import pytest

from plugins.base.errors import NoEffect, SignInRequired
from plugins.office.entra import ConsentMissing
from plugins.office.records import Event, Message, Person
from tests.office.clerk import ELENA, MARTA, NOW
from tests.office.replica import Replica, approve, harness_on
from tests.support.graph import Fault, recipient
from tests.support.team import call, plan, task

TRIALS = int(os.environ.get("CONSERJE_TEST_TRIALS", 2))
HTTP_FAULTS = (429, 500, 504, "drop")
# Each tool's requests to Graph. The first only reads, and the last has the effect.
STEPS = {
    "send_mail": ("find_mail", "draft", "send"),
    "reply_mail": ("find_mail", "reply", "redraft", "send"),
    "create_event": ("find_event", "create"),
    "move_event": ("event", "move"),
    "cancel_event": ("event", "cancel"),
    "save_draft": ("find_mail", "draft"),
    "set_auto_reply": ("settings", "configure"),
    "create_event series": ("find_event", "create"),
    "cancel_event series": ("event", "cancel"),
    "respond_event accept": ("event", "respond"),
    "respond_event decline": ("event", "respond"),
}
POINTS = [
    (tool, step, after)
    for tool, steps in STEPS.items()
    for step in steps
    for after in (False, True)[: 1 + (step != steps[0])]
]


class Company:
    def __init__(self, resources, graph):
        self.graph, self.harness, self.names = graph, harness_on(resources, graph.url), {}
        self.tools = {}
        self.replicas = [Replica(resources.database_url, graph.url) for _ in range(2)]
        self._unused = ("x" + "".join(letters) for letters in itertools.product("bcdfg", repeat=4))

    async def propose(self, tool):
        """A proposal whose effect can be told from every other's by its subject."""
        name, marta, start = next(self._unused), Person(email=MARTA), NOW + timedelta(days=3)
        text, draft = {
            "send_mail": (
                "Tell Marta that hi, bcc Rosa",
                {"to": ["Marta"], "bcc": ["Rosa"], "subject": name, "body": "Hi"},
            ),
            "reply_mail": ("Reply to the last one that yes", {"latest": True, "body": "Yes"}),
            "create_event": (
                "Meet Marta tomorrow at 10",
                {"subject": name, "attendees": ["Marta"], "day": "tomorrow at 10"},
            ),
            "move_event": (f"Move {name} to 5pm", {"about": name, "new_time": "5pm"}),
            "cancel_event": (f"Cancel {name}", {"about": name}),
            "save_draft": ("Save a draft for Marta", {"to": ["Marta"], "subject": name, "body": "Hi"}),
            "set_auto_reply": ("Set my automatic reply for Friday", {"first_day": "Friday", "message": name}),
            "create_event series": (
                "Block every Friday at 10",
                {"subject": name, "day": "Friday", "time": "10", "recurrence": {"every": "week", "count": 3}},
            ),
            "cancel_event series": (f"Cancel all of {name}", {"about": name, "series": True}),
            "respond_event accept": (f"Accept {name}", {"about": name, "response": "accept"}),
            "respond_event decline": (f"Decline {name}", {"about": name, "response": "decline"}),
        }[tool]
        tool, _, kind = tool.partition(" ")
        if tool == "reply_mail":
            at = NOW - timedelta(seconds=1) + timedelta(microseconds=len(self.names) + 1)
            await self.graph.file(
                [(ELENA.email, "inbox", Message(id=name, sender=marta, to=(), subject=name, body="", at=at))]
            )
        elif tool in ("move_event", "cancel_event", "respond_event"):
            host, guest = [Person(email=ELENA.email), marta][:: -1 if tool == "respond_event" else 1]
            people = {"organizer": host, "mine": True, "attendees": (guest,)}
            people |= {"series": f"all-{name}", "recurring": True} if kind == "series" else {}
            await self.graph.book([Event(id=name, subject=name, start=start, end=start + timedelta(hours=1), **people)])
        self.harness.model.says("supervisor", plan(task("actions", text, writes=[tool]))).says(
            "actions", call(tool, **draft)
        )
        [proposal] = (await self.harness.ask(text)).proposals
        self.names[proposal.id], self.tools[proposal.id] = name, tool
        return proposal.id

    def effects(self, proposal_id):
        subjects = [subject for _, subject in self.graph.effects]
        if self.tools[proposal_id] == "save_draft":
            subjects += [one["subject"] for one in self.graph.mail[ELENA.email].values()]
        return sum(subject.lower().endswith(self.names[proposal_id]) for subject in subjects)

    async def state(self, proposal_id):
        """As the next command finds it, once the database has noticed that a killed process is gone."""
        approvals, caller = self.harness.assistant.approvals, await self.harness.caller()
        async with approvals._holding(caller, proposal_id) as claim:
            return claim.proposal.state

    async def recover(self, proposal_id, tool):
        """With Graph well again, one more approval ends it: done once, or a mail's doubt left to the person."""
        self.graph.faults.clear()
        state = await approve(self.harness, proposal_id)
        assert (state, self.effects(proposal_id)) in {("done", 1), ("unknown", 0), ("unknown", 1)}, tool
        return state

    async def check_one_fault(self, proposal_id, tool, step, after):
        happened = step == STEPS[tool][-1] and after
        assert not any(fault.times for fault in self.graph.faults), "the fault was never reached"
        outcome = await self.state(proposal_id), self.effects(proposal_id)
        allowed = {("done", 1)} if happened else {("pending", 0), ("done", 1), *[("unknown", 0)] * (step == "send")}
        assert outcome in allowed, (tool, step, after, self.graph.faults)
        assert await self.recover(proposal_id, tool) == ("unknown" if outcome[0] == "unknown" else "done")
        self.graph.events.clear()
        self.graph.settings.clear()


@pytest.fixture
async def company(resources, graph):
    graph.events.clear()
    company = Company(resources, graph)
    yield company
    for replica in company.replicas:
        replica.kill()


@pytest.mark.parametrize("kind", HTTP_FAULTS)
async def test_each_failure_before_and_after_each_step(company, graph, kind):
    for tool, step, after in POINTS:
        proposal_id = await company.propose(tool)
        graph.faults.append(Fault(step, kind, after))
        await approve(company.harness, proposal_id)
        await company.check_one_fault(proposal_id, tool, step, after)


async def test_kill_9_before_and_after_each_step(company, graph):
    replica = company.replicas[0]
    for tool in STEPS:  # so that replicas are forked with the SDK's lazy imports done
        assert await approve(company.harness, await company.propose(tool)) == "done"
    for tool, step, after in POINTS:
        proposal_id = await company.propose(tool)
        graph.faults.append(Fault(step, replica.kill, after))
        assert await replica.approve([proposal_id]) == []
        await company.check_one_fault(proposal_id, tool, step, after)


async def test_twenty_approvals_at_once_over_two_processes_with_random_faults(company, graph):
    for seed in range(TRIALS):
        graph.events.clear()
        graph.settings.clear()
        chance = random.Random(seed)
        proposals = {await company.propose(tool): tool for tool in chance.sample(list(STEPS), k=3)}
        points = [point for point in POINTS if point[0] in proposals.values()]
        kinds = [*HTTP_FAULTS, *(replica.kill for replica in company.replicas)]
        graph.faults += [Fault(step, chance.choice(kinds), after) for _, step, after in chance.choices(points, k=3)]
        told = await asyncio.gather(*(one.approve(chance.choices(list(proposals), k=10)) for one in company.replicas))
        for proposal_id, state in itertools.chain(*told):
            assert state != "done" or company.effects(proposal_id) == 1, seed
        for proposal_id, tool in proposals.items():
            assert await company.recover(proposal_id, tool) == "done" or tool.endswith("mail"), seed


@pytest.mark.parametrize("kind", HTTP_FAULTS)
async def test_a_sent_copy_that_appears_late_is_never_sent_again(company, graph, kind):
    proposal_id = await company.propose("send_mail")
    graph.late, graph.faults = True, [Fault("send", kind, after=True)]
    assert [await approve(company.harness, proposal_id) for _ in range(2)] == ["unknown", "unknown"]
    assert company.effects(proposal_id) == 1


async def test_a_restored_backup_does_nothing_again(company, pool):
    ids = [await company.propose(tool) for tool in STEPS]
    for _ in range(2):
        assert [await approve(company.harness, one) for one in ids] == ["done"] * len(ids)
        await pool.execute("UPDATE conserje.proposals SET state = 'pending', receipt = NULL, notes = '{}'")
    assert [company.effects(one) for one in ids] == [1] * len(ids)


async def test_what_can_be_put_right_names_its_cause_and_keeps_the_proposal(company, graph):
    proposal_id = await company.propose("send_mail")
    for status, error, cause in (
        (401, SignInRequired, "expired"),
        (403, ConsentMissing, "Mail.Send"),
        (429, NoEffect, "90 s"),
    ):
        graph.faults.append(Fault("send", status, retry_after="90.2"))
        with pytest.raises(error, match=cause):
            await company.harness.approve(proposal_id)
    [draft] = [one for one in graph.mail[ELENA.email].values() if one["isDraft"]]
    draft.update(subject="Edited in Outlook", bccRecipients=[recipient("other@example.org")])
    assert (await approve(company.harness, proposal_id), company.effects(proposal_id)) == ("done", 1)
    assert [one["emailAddress"]["address"] for one in draft["bccRecipients"]] == ["hr@example.com"]


async def test_a_reply_that_was_edited_in_outlook_between_two_tries_goes_as_approved(company, graph):
    proposal_id = await company.propose("reply_mail")
    graph.mail[ELENA.email][company.names[proposal_id]]["body"]["content"] = "Can you come?"
    graph.faults.append(Fault("send", 401))
    assert await approve(company.harness, proposal_id) == "sign_in_required"
    [draft] = [one for one in graph.mail[ELENA.email].values() if one["isDraft"]]
    draft["body"]["content"] += " Edited."
    assert await approve(company.harness, proposal_id) == "done"
    assert re.fullmatch(r"Yes\n.*Can you come\?", draft["body"]["content"], re.DOTALL)
