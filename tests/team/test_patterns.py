import asyncio

import pytest

from tests.support.team import call, claim, plan, task
from tests.team.miniature import TEAM, Ledger, PostRoom, Shelf
from tests.team.scripts import CAP, HOTEL, MAIL, METRIC, QUOTE_HOTEL, report

ASKED = "Find the spend and mail it to ana@example.com"
SPEND = task("data", "the spend")
MAIL_IT = task("actions", "mail it to ana@example.com", shares=[1], writes=["send_mail"])
WORKFLOW = """
[workflows.weekly]
purpose = "The weekly figures."
examples = ["Run the weekly figures routine"]
tasks = [
    { id = "a", specialist = "data", goal = "first" },
    { id = "b", specialist = "data", goal = "second", needs = ["a"] },
]
"""


def ancestors(entries, n):
    parents = entries[n - 1].parents
    return [entries[n - 1], *(entry for parent in parents for entry in ancestors(entries, parent))]


async def test_independent_tasks_run_side_by_side(team):
    both = asyncio.Barrier(2)

    def after_the_other(reply):
        async def wait(request):
            await both.wait()
            return reply

        return wait

    team.model.says("supervisor", plan(task("documents", "hotels"), SPEND))
    team.model.says("documents", after_the_other(QUOTE_HOTEL)).says("data", after_the_other(METRIC))
    async with asyncio.timeout(60):
        assert (await team.ask("Hotels and spend")).status == "answered"


async def test_map_reduce_gives_each_document_its_own_task(team):
    team.model.says("supervisor", plan(task("documents", "what is refunded", each=True)))
    team.model.always(
        "documents",
        lambda r: report(
            claim(
                HOTEL
                if "hotels.md" in r.text
                else "Meals are refunded up to 1.250,50 € a year, if claimed by 15 March."
            )
        ),
    )
    answer = await team.ask("Summarise each refund policy")
    assert [citation.source for citation in answer.citations] == ["hotels.md", "meals.md"]
    assert [("hotels.md" in r.text) + ("meals.md" in r.text) for r in team.model.shown("documents")] == [1, 1]


async def test_a_pipeline_passes_verified_findings_on(team):
    team.model.says("supervisor", plan(SPEND, MAIL_IT)).says("data", METRIC).says("actions", MAIL)
    (proposal,) = (await team.ask(ASKED)).proposals
    assert proposal.arguments["body"].endswith("Spend: 31.500 €.")


async def test_a_write_is_told_that_its_input_is_inferred(team):
    team.model.says("supervisor", plan(SPEND, MAIL_IT)).says("data", call("select", query="x")).says("actions", MAIL)
    assert (await team.ask(ASKED)).proposals
    assert [finding.status for finding in team.model.shown("actions")[0].inputs] == ["inferred"]


async def test_a_write_whose_input_is_missing_is_not_attempted(team):
    team.model.says("supervisor", plan(task("documents", "zebras"), MAIL_IT))
    answer = await team.ask(ASKED)
    assert answer.proposals == () and "what it depends on is missing" in answer.answer


async def test_a_handoff_reaches_the_right_specialist(team):
    team.model.says("supervisor", plan(task("actions", "the spend")))
    team.model.says("actions", call("decline", to="data")).says("data", METRIC)
    answer = await team.ask("The spend?")
    assert (answer.status, answer.specialists) == ("answered", ("actions", "data"))


async def test_a_task_is_never_passed_back(team):
    team.model.says("supervisor", plan(task("actions", "zebras")))
    team.model.always("actions", call("decline", to="data")).always("data", call("decline", to="actions"))
    answer = await team.ask("Zebras?")
    assert (answer.status, answer.specialists) == ("not_found", ("actions", "data", "documents"))
    assert answer.usage.model_calls == 3


async def test_a_critic_sends_a_draft_back_for_bounded_rounds(team):
    team.model.says("supervisor", plan(task("actions", "Mail Ana", writes=["send_mail"], review="Polite")))
    team.model.says("actions", *(call("send_mail", to="ana@example.com", body=f"Draft {c}") for c in "ABC"))
    team.model.always("critic", {"acceptable": False, "notes": "Say please."})
    answer = await team.ask("Mail ana@example.com, and review it")
    assert (
        [p.arguments["body"] for p in answer.proposals]
        == [p.arguments["body"] for p in await team.pending()]
        == ["Draft C"]
    )
    assert len(team.model.shown("critic")) == 2 and "Say please." in team.model.shown("actions")[1].text


@pytest.mark.parametrize(("profile", "text"), [("large", "/weekly"), ("small", "Run the weekly figures routine")])
async def test_a_saved_workflow_needs_no_planning_call(make, profile, text):
    team = make(profile, WORKFLOW)
    team.model.always("data", METRIC)
    await team.ask(text)
    assert [(job.goal, len(job.inputs)) for job in team.ledger.jobs] == [("first", 0), ("second", 1)]
    assert not team.model.shown("supervisor")


async def test_the_trace_of_a_mixed_request_leads_from_each_sentence_to_its_origin(team):
    misplaced = task("actions", "the spend")
    team.model.says("supervisor", plan(misplaced, task("documents", "travel cap"), MAIL_IT))
    team.model.says("actions", call("decline", to="data"), MAIL).says("data", METRIC).says(
        "documents", report(claim(CAP))
    )
    answer = await team.ask(ASKED + ", and tell me the travel cap")
    entries = await team.trace(answer)
    assert "31.500" in answer.proposals[0].arguments["body"]
    spend, cap = ([(e.type, e.author) for e in ancestors(entries, found.entry)] for found in answer.findings)
    assert {("evidence", "data"), ("tool_call", "data"), ("report", "actions"), ("request", "employee")} <= set(spend)
    assert ("evidence", "documents") in cap and ("task", "data") not in cap
    held = next(entry for entry in entries if entry.type == "proposal")
    assert ("finding", "data") in [(e.type, e.author) for e in ancestors(entries, held.n)]


async def test_the_rest_of_a_plan_continues_once_in_another_process(make):
    team = make()
    later = task("actions", "then tell bob@example.com", shares=[1], writes=["send_mail"], after_approval=True)
    team.model.says("supervisor", plan(task("actions", "Mail Ana", writes=["send_mail"]), later)).says("actions", MAIL)
    (first,) = (await team.ask("Mail ana@example.com, then tell bob@example.com")).proposals
    other = make()
    other.model.says("actions", call("send_mail", to="bob@example.com", body="Done."))
    decisions = await asyncio.gather(other.approve(first), other.approve(first))
    assert decisions[0].continued.run_id == decisions[1].continued.run_id
    assert [p.arguments for p in await other.pending()] == [
        {"to": "bob@example.com", "body": "Done.\nSent to ana@example.com."}
    ]


async def test_a_rejection_ends_the_rest_of_the_plan(team):
    later = task("data", "the spend", needs=[1], after_approval=True)
    team.model.says("supervisor", plan(task("actions", "Mail Ana", writes=["send_mail"]), later)).says("actions", MAIL)
    (first,) = (await team.ask("Mail ana@example.com, then the spend")).proposals
    assert (await team.reject(first)).continued is None and team.ledger.jobs == []


@pytest.mark.parametrize("writes", [["send_mail"], []])
async def test_a_mounted_team_shares_the_budget_and_writes_only_what_the_first_plan_allowed(make, tmp_path, writes):
    make()
    (tmp_path / "team.toml").rename(tmp_path / "inner.toml")
    post = PostRoom()
    inner = {"branch.documents": Shelf(), "branch.data": Ledger(), "branch.actions": post}
    team = make(team='[specialists.branch]\npurpose = "All."\nteam = "inner.toml"\n', **inner)
    team.model.says("supervisor", plan(task("branch", ASKED, writes=writes)), plan(SPEND, MAIL_IT))
    team.model.says("branch.data", METRIC).says("branch.actions", MAIL, report())
    answer = await team.ask(ASKED)
    assert (answer.specialists, len(answer.proposals)) == (("branch",), len(writes))
    assert answer.usage.model_calls == len(team.model.requests)
    for proposal in answer.proposals:
        assert (await team.approve(proposal)).state == "done" and len(post.send.sent) == 1


@pytest.mark.parametrize(
    ("autonomy", "expected"),
    [
        ('"low"\nsequence = ["select", "metric"]', ["select", "metric"]),
        ('"medium"', ["metric"]),
        ('"high"', ["metric", "select"]),
    ],
)
async def test_autonomy_levels_differ_on_one_request(make, autonomy, expected):
    def next_unused(request):
        name = next(
            (name for name in ("metric", "select") if name in request.tools and f"'{name}'" not in request.text), None
        )
        return call(name, query="spend") if name else report()

    team = make(team=TEAM.replace('purpose = "Figures."', f'purpose = "Figures."\nautonomy = {autonomy}'))
    team.model.says("supervisor", plan(SPEND)).always("data", next_unused)
    answer = await team.ask("The spend?")
    called = [e.payload["tool"] for e in await team.trace(answer) if e.type == "tool_call"]
    assert [tool for tool in called if tool != "report"] == expected
    assert ("alternatives" in team.model.shown("data")[0].text) == ("high" in autonomy)
