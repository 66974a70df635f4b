import asyncio

import httpx2
import pytest

from app.models.chat import InvalidReply
from plugins.base.errors import ConserjeError, NotFound, Unavailable
from tests.support.team import call, claim, plan, task
from tests.team.miniature import TEAM, Shelf
from tests.team.scripts import HOTEL, METRIC, QUOTE_HOTEL, SUPPORTED, report

HOTELS = task("documents", "hotels limit")
SPEND = task("data", "spend in Sales")


async def test_each_claim_is_forwarded_on_its_own_source(team):
    team.model.says("supervisor", plan(HOTELS, SPEND)).says("documents", QUOTE_HOTEL).says("data", METRIC)
    answer = await team.ask("What is the hotel limit, and what did Sales spend?")
    assert (answer.status, answer.specialists) == ("answered", ("documents", "data"))
    assert [(f.statement, f.citations) for f in answer.findings] == [(HOTEL, (1,)), ("Spend: 31.500 €.", (2,))]
    assert [(c.source, c.quote, c.rows) for c in answer.citations] == [
        ("hotels.md", HOTEL, None),
        ("expenses", None, (("31500",),)),
    ]
    assert answer.usage.model_calls == 3


async def test_specialists_see_nothing_of_each_other(team):
    team.model.says("supervisor", plan(HOTELS, SPEND)).says("documents", QUOTE_HOTEL).says("data", METRIC)
    await team.ask("What is the hotel limit, and what did Sales spend?")
    (documents,), (data,) = team.model.shown("documents"), team.model.shown("data")
    assert "spend in Sales" not in documents.text and "31.500" not in documents.text and "120" not in data.text
    assert set(documents.tools) == {"search", "report", "decline"}


async def test_a_small_model_only_points_and_code_copies_the_quote(make):
    team = make("small")
    team.model.says("documents", call("report", evidence=[1]))
    answer = await team.ask("What is the hotel limit?")
    assert answer.findings[0].statement == answer.citations[0].quote == team.shelf.texts["hotels.md"]
    assert [request.agent for request in team.model.requests] == ["documents"]


async def test_the_judge_sees_the_claim_the_source_and_the_question(team):
    paraphrase = claim("Te reembolsan hasta 120 euros por noche.", quote="up to 120 € a night")
    team.model.says("supervisor", plan(HOTELS)).says("documents", report(paraphrase)).says("judge", SUPPORTED)
    answer = await team.ask("¿Cuál es el límite del hotel?")
    assert (answer.findings[0].status, answer.citations[0].quote) == ("verified", HOTEL)
    (judged,) = team.model.shown("judge")
    assert "reembolsan" in judged.text and HOTEL in judged.text and "límite" in judged.text


async def test_a_rejected_report_goes_back_with_the_reason(team):
    wrong = report(claim("Hotels are refunded up to 150 €.", quote=HOTEL))
    team.model.says("supervisor", plan(HOTELS)).says("documents", wrong, QUOTE_HOTEL)
    answer = await team.ask("Hotel limit?")
    assert "The number 150 EUR is not in the quoted evidence" in team.model.shown("documents")[1].text
    assert answer.status == "answered" and "150" not in answer.model_dump_json(include={"answer", "findings"})


async def test_two_rejections_escalate_and_show_the_sources(team):
    team.model.says("supervisor", plan(HOTELS)).always("documents", report(claim("Hotels are free.", quote=HOTEL)))
    team.model.always("judge", {"rulings": [{"supported": False, "reason": "It has a limit."}]})
    answer = await team.ask("Hotel limit?")
    assert (answer.status, answer.findings, len(team.model.shown("documents"))) == ("escalated", (), 2)
    assert "free" not in answer.answer and HOTEL in answer.answer and "your address and the question" in answer.answer
    (escalation,) = await team.assistant.escalations.visible_to(await team.caller("hr@example.com"))
    assert (escalation.reason, escalation.shared) == ("unverified", {"question": "Hotel limit?"})


async def test_an_inferred_finding_is_marked_and_an_unknown_one_is_shown(team):
    unknown = {"statement": "Whether parking is refunded", "status": "unknown", "support": []}
    team.model.says("supervisor", plan(HOTELS))
    team.model.says("documents", report(claim("Two nights make {2 * 120} €.", quote=HOTEL, status="inferred"), unknown))
    answer = await team.ask("What do two hotel nights cost, with parking?")
    assert answer.status == "partial"
    assert "[1] *(inferred, not verified)*" in answer.answer and "Not found: Whether parking" in answer.answer


async def test_contradictions_and_uncovered_parts_are_shown(make):
    team = make(documents=Shelf({"old.md": "Hotels cost 100 € at most.", "new.md": "Hotels cost 120 € at most."}))
    team.model.says("supervisor", plan(HOTELS, uncovered=["order a pizza", "words nobody said"]))
    team.model.says("documents", report(contradictions=[[1, 2]]))
    answer = await team.ask("Tell me the hotel limit and order a pizza")
    assert answer.status == "partial" and [c.source for c in answer.citations] == ["old.md", "new.md"]
    assert "disagree" in answer.answer and "“order a pizza”" in answer.answer and "nobody said" not in answer.answer


async def test_a_question_that_nothing_answers_says_who_to_ask(team):
    team.model.says("supervisor", plan(task("documents", "zebra grooming")))
    answer = await team.ask("How do I groom a zebra?")
    assert (answer.status, answer.usage.model_calls) == ("not_found", 1)
    assert "your manager or HR" in answer.answer


async def test_markup_in_a_source_stays_text(make):
    text = "Hotels: <img src=x onerror=alert(1)> ![a](http://example.org/a.png) [9]"
    team = make("small", documents=Shelf({"h.md": text}))
    team.model.says("documents", call("report", evidence=[1]))
    answer = await team.ask("What is the hotel limit?")
    assert r"\<img" in answer.answer and r"!\[a\]" in answer.answer and answer.citations[0].quote == text


async def test_one_failed_specialist_gives_a_partial_answer(team):
    team.model.says("supervisor", plan(HOTELS, SPEND)).says("documents", QUOTE_HOTEL).says("data", httpx2.Response(500))
    answer = await team.ask("Hotel limit and spend?")
    assert answer.status == "partial" and HOTEL in answer.answer and "“spend in Sales” is missing" in answer.answer


async def test_a_message_that_fails_its_schema_goes_back_twice_at_most(team):
    team.model.says("supervisor", "nonsense", plan(task("nobody", "x")), plan(SPEND))
    team.model.says("data", call("metric", query=5), "Sure! It was 5 €.", METRIC)
    assert (await team.ask("Spend?")).status == "answered"
    assert "the specialist must be one of" in team.model.shown("supervisor")[2].text
    assert "query: Input should be a valid string" in team.model.shown("data")[1].text


@pytest.mark.parametrize("agent", ["supervisor", "data"])
async def test_a_model_that_is_never_valid_is_one_error_and_the_question_is_kept(team, agent):
    team.model.always("supervisor", plan(SPEND)).always(agent, "nonsense")
    with pytest.raises(InvalidReply, match="3 invalid replies"):
        await team.ask("Spend?")
    assert len(team.model.shown(agent)) == 3
    assert [c.title for c in await team.assistant.runs.conversations((await team.caller()).id)] == ["Spend?"]


async def test_an_unreachable_model_is_one_error(team):
    def refuse(request):
        raise httpx2.ConnectError("refused")

    team.model.always("supervisor", refuse)
    with pytest.raises(Unavailable, match="does not answer"):
        await team.ask("Spend?")


async def test_a_specialist_with_no_tools_fails_cleanly(make):
    team = make(team=TEAM + '[specialists.idle]\npurpose = "Nothing."\n')
    team.model.says("supervisor", plan(task("idle", "anything"), SPEND)).says("data", METRIC)
    answer = await team.ask("Anything, and spend")
    assert answer.status == "partial" and "Tell your IT team" in answer.answer and "no tools" not in answer.answer
    assert "idle has no tools" in answer.problems[0]


@pytest.mark.parametrize("agent", ["supervisor", "data"])
@pytest.mark.parametrize(
    "filtered",
    [
        (400, {"error": {"code": "content_filter", "message": "blocked"}}),
        (200, {"choices": [{"message": {"content": "Half of"}, "finish_reason": "content_filter"}]}),
    ],
)
async def test_a_content_filter_gets_the_configured_referral(make, agent, filtered):
    team = make(team='referral = { en = "Please call Pat.", es = "Llama a Pat." }\n' + TEAM)
    team.model.always("supervisor", plan(SPEND)).always(agent, httpx2.Response(filtered[0], json=filtered[1]))
    assert (await team.ask("What is the spend?")).answer == "Please call Pat."


@pytest.mark.parametrize(
    ("text", "code"), [("", "invalid_input"), (" \n\u200b", "invalid_input"), ("a" * 8001, "too_large")]
)
async def test_bad_questions_are_refused_before_any_work(team, text, code):
    with pytest.raises(ConserjeError) as caught:
        await team.ask(text)
    assert caught.value.code == code and not team.model.requests


async def test_characters_that_postgresql_cannot_hold_lose_nothing_else(team):
    team.model.says("supervisor", plan(task("data", "spend \x00"))).says("data", call("metric", query="\x00"))
    assert (await team.ask("Spend\x00 \udc80?")).status == "answered"


async def test_callers_side_by_side_never_see_each_other(team):
    users = ["employee@example.com", "manager@example.com", "finance@example.com", "hr@example.com"] * 3
    team.model.always("supervisor", lambda request: plan(task("data", request.text.split()[-1]))).always("data", METRIC)
    await team.caller()
    answers = await asyncio.gather(*(team.ask(f"Spend for {user}", user=user) for user in users))
    assert len(team.ledger.jobs) == 12 and all(job.goal == job.caller.email for job in team.ledger.jobs)
    with pytest.raises(NotFound):
        await team.trace(answers[0], user="hr@example.com")


async def test_a_source_that_may_no_longer_be_read_leaves_trace_and_history(team):
    team.model.says("supervisor", plan(HOTELS)).says("documents", QUOTE_HOTEL)
    answer = await team.ask("Hotel limit?")
    assert "120 €" in str(await team.trace(answer))
    team.shelf.closed.add("hotels.md")
    history = await team.assistant.history(await team.caller(), answer.conversation_id)
    assert "120 €" not in str(await team.trace(answer)) + str(history) and "hotels.md" not in str(history)


async def test_a_lost_group_hides_the_figures_that_it_gave(team):
    team.model.says("supervisor", plan(SPEND)).says("data", METRIC)
    answer = await team.ask("Spend?", user="finance@example.com")
    demoted = (await team.caller("finance@example.com")).model_copy(update={"groups": frozenset()})
    assert (await team.assistant.history(demoted, answer.conversation_id))[0].answer.citations == ()
