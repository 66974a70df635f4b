"""Approved answers: who gets them, who is told, and when they need review."""

import pytest

from app.evals.approved import approved_cases
from app.evals.suite import Suite
from app.wiring.operations import Operations
from plugins.base.errors import Unavailable
from plugins.documents.approved import shelve
from plugins.documents.readers import PUBLIC
from tests.curation.scripts import DOGS, FINANCE, FOURTH, HR, WELCOME, unanswered
from tests.curation.test_gaps import ask_about_dogs, counts
from tests.page.scripts import citing
from tests.server.scripts import ask, ok, refusal
from tests.support.team import Harness, call, plan, task

WORDING = {"question": "Are dogs allowed in the office?", "answer": WELCOME, "readers": ["everyone"]}


async def approve(hr, **changes):
    return ok(await hr.post("/api/answers", json=WORDING | changes))


async def news(site, email):
    return [each["text"] for each in ok(await site.client_for(email).get("/api/notifications"))]


async def test_an_answer_closes_its_gap_and_is_cited_whole(site, hr):
    await ask_about_dogs(site)
    saved = await approve(hr)
    assert (saved["told"], saved["owner"], saved["needs_review"], await counts(hr)) == (3, HR, False, [])
    for email, question in DOGS.items():
        [told] = await news(site, email)
        assert question in told and WELCOME in told

    site.model.says("supervisor", plan(task("documents", FOURTH))).says("documents", citing("welcome on Fridays"))
    [cited] = (await ask(site.client_for(FINANCE), FOURTH))["citations"]
    assert (cited["quote"], cited["source"]) == (WELCOME, f"Approved answer: {WORDING['question']}")
    assert "comes before the documents" in site.model.shown("documents")[-1].text
    assert WELCOME not in (await site.client.get("/api/documents")).text

    ok(await hr.put(f"/api/answers/{saved['id']}", json=WORDING | {"answer": "Dogs stay at home."}))
    assert ["stay at home" in told for told in await news(site, "manager@example.com")] == [True]
    assert "Fridays" not in (await site.client.get("/api/search", params={"q": FOURTH})).text

    ok(await hr.delete(f"/api/answers/{saved['id']}"))
    assert (await counts(hr), await news(site, "manager@example.com")) == ([3], [])
    assert "stay at home" not in (await site.client.get("/api/search", params={"q": FOURTH})).text
    audit = ok(await site.client_for(FINANCE).get("/api/audit", params={"event": "operation", "user": HR}))
    assert [each["tool"] for each in audit["records"]] == ["approve_answer", "revise_answer", "remove_answer"]


async def test_a_weak_model_quotes_it_too(site, hr, resources):
    await approve(hr)
    team = Harness(resources, "small")
    team.model.always("documents", "true").always("supervisor", '[{"request": "Dogs?", "tool": "documents"}]')
    answer = await team.ask("Is it allowed to bring dogs to the office?")
    assert [cited.quote for cited in answer.citations] == [WELCOME]


async def test_it_comes_before_a_document_that_fits_as_well_and_no_other(site, hr):
    question = "¿Cuál es el límite de hotel en viajes nacionales?"
    await approve(hr, question=question, answer="Desde marzo, 155 €.")
    await approve(hr)
    found = [each["text"] for each in ok(await site.client.get("/api/search", params={"q": question}))]
    assert found[0] == "Desde marzo, 155 €." and WELCOME not in found


async def test_a_restricted_one_reaches_nobody_else(site, hr):
    await ask_about_dogs(site)
    await ask(finance := site.client_for(FINANCE), unanswered(site.model, FOURTH))
    saved = await approve(hr)
    ok(await site.client.post("/api/notifications/read"))
    site.model.says("supervisor", plan(task("documents", FOURTH))).says("documents", citing(WELCOME))
    before = await ask(site.client, FOURTH)
    run, document = f"/api/runs/{before['run_id']}", f"/api/documents/{before['citations'][0]['ref']}"
    paths = [run, f"{run}/citations/1", f"{run}/citations/1/original", document, f"{document}/original"]
    paths += [f"/api/conversations/{before['conversation_id']}", f"/api/jobs/{before['run_id']}"]
    paths += ["/api/search?q=dogs", "/api/notifications"]
    assert all(["Fridays" in (await site.client.get(path)).text for path in paths])

    revised = ok(await hr.put(f"/api/answers/{saved['id']}", json=WORDING | {"readers": "Finance"}))
    assert (revised["told"], revised["readers"], await counts(hr)) == (1, ["finance"], [3])
    site.model.requests.clear()
    again = await ask(site.client, unanswered(site.model, FOURTH), conversation_id=before["conversation_id"])
    seen = [str(again), *[(await site.client.get(path)).text for path in (*paths, "/api/answers", "/api/documents")]]
    assert not [text for text in (*seen, *(request.text for request in site.model.requests)) if "Fridays" in text]
    assert "Fridays" in (await finance.get("/api/search?q=dogs")).text
    assert ["Fridays" in told for told in await news(site, FINANCE)] == [False]


async def test_it_is_flagged_until_it_is_reviewed(site, hr):
    ids = {each["source"]: each["id"] for each in ok(await hr.get("/api/library"))["documents"]}
    saved = await approve(hr, answer="See gastos.md.", cites=[ids["equipment.md"]], owner="Manager@example.com")
    path = f"/api/answers/{saved['id']}"

    async def flags():
        answer = ok(await hr.get(path))
        return answer["needs_review"], [each["source"] for each in answer["cites"] if each["changed"]]

    ok(await hr.put(f"/api/library/{ids['gastos.md']}/readers", json={"readers": ["hr"]}))
    assert await flags() == (False, [])
    ok(await hr.put("/api/documents/gastos.md", params={"replaces": ids["gastos.md"]}, content="Nada."))
    ok(await hr.delete(f"/api/documents/{ids['equipment.md']}"))
    assert await flags() == (True, ["equipment.md", "gastos.md"])
    ok(await hr.put(path, json=WORDING))
    assert await flags() == (False, [])
    await Operations(site.server.installation).erase("manager@example.com")
    assert await flags() == (True, []) and "manager@" not in (await hr.get(path)).text
    assert ok(await hr.put(path, json=WORDING | {"review_on": "2020-01-01"}))["needs_review"]


async def test_bad_input_stores_nothing(site, hr):
    wrong = [{"question": " "}, {"answer": "a" * 1501}, {"answer": "a\0"}, {"readers": []}, {"readers": None}]
    wrong += [{"owner": "nobody@example.com"}, {"cites": ["none"]}, {"review_on": "soon"}, {"reader": "hr"}]
    saved = await approve(hr)
    for changes in wrong:
        for verb, path in (("POST", "/api/answers"), ("PUT", f"/api/answers/{saved['id']}")):
            assert refusal(await hr.request(verb, path, json=WORDING | changes)) == (400, "invalid_input"), changes
    assert refusal(await hr.put("/api/answers/none", json=WORDING)) == (404, "not_found")
    assert refusal(await hr.put("/api/answers/none", content=b" " * 300_000)) == (413, "too_large")
    assert ok(await hr.get("/api/answers")) == [saved]


async def test_one_that_cannot_be_indexed_is_not_kept_and_one_without_a_record_is_dropped(site, hr, monkeypatch):
    async def down(*_):
        raise Unavailable("The index is down.")

    await ask_about_dogs(site)
    shelf = (await site.server.library()).shelf
    with monkeypatch.context() as patch:
        patch.setattr(shelf.index, "add", down)
        assert refusal(await hr.post("/api/answers", json=WORDING)) == (503, "unavailable")
    await shelve(shelf, "crashed", "Dogs?", WELCOME, PUBLIC)
    assert (ok(await hr.get("/api/answers")), await counts(hr), await news(site, "manager@example.com")) == (
        [],
        [3],
        [],
    )
    assert "Fridays" not in (await site.client.get("/api/search?q=dogs")).text


@pytest.mark.parametrize("cites", [True, False])
async def test_it_becomes_cases_that_fail_when_it_stops_answering(site, hr, pool, tmp_path, cites):
    await ask_about_dogs(site)
    await approve(hr)
    cases = await approved_cases(pool)
    assert {(case.text, case.user) for case in cases} == {(text, HR) for text in DOGS.values()}
    site.model.always("supervisor", plan(task("documents", FOURTH)))
    site.model.always("documents", citing(WELCOME) if cites else call("report", findings=[]))
    attempts = await Suite(site.server.installation).run(cases, 1, tmp_path / "results.jsonl")
    assert [attempt.checks["citations"] for attempt in attempts] == [cites] * 3
