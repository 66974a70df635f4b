import asyncio

import httpx2
import pytest

from app.channels.web.running import listen
from app.settings import Settings
from plugins.base.errors import Misconfigured, Unavailable
from tests.server.scripts import ask, ending, ok, propose, refusal
from tests.support.team import plan, task
from tests.team.scripts import HOTEL, QUOTE_HOTEL


async def hotel(site):
    site.model.says("supervisor", plan(task("documents", "Hotels refunded"))).says("documents", QUOTE_HOTEL)
    return await ask(site.client, "What is the hotel limit?")


async def test_an_answer_its_trace_and_its_history(site):
    answer = await hotel(site)
    assert (answer["status"], answer["citations"][0]["quote"]) == ("answered", HOTEL)
    run, conversation = f"/api/runs/{answer['run_id']}", f"/api/conversations/{answer['conversation_id']}"
    assert "evidence" in {entry["type"] for entry in ok(await site.client.get(run))["entries"]}

    await ask(site.client, conversation_id=answer["conversation_id"])
    ok(await site.client.post(f"{run}/feedback", json={"helpful": False, "comment": " "}))
    first, second = ok(await site.client.get(conversation))["exchanges"]
    assert (first["answer"], first["rating"], second["question"]) == (answer, -1, "hola")
    assert [each["title"] for each in ok(await site.client.get("/api/conversations"))] == ["What is the hotel limit?"]

    ok(await site.client.delete(conversation))
    assert refusal(await site.client.get(run)) == (404, "not_found")


async def test_a_plan_runs_nothing(site):
    site.model.says("supervisor", plan(task("data", "Spend")))
    made = ok(await site.client.post("/api/plan", json={"text": "How much did Sales spend?"}))
    assert [each["specialist"] for each in made["tasks"]] == ["data"]
    assert ok(await site.client.get("/api/conversations")) == []


async def test_an_edited_mail_is_sent_once_by_two_replicas(start, post):
    one, other = await start(), await start()
    old = await propose(one)
    new = ok(await other.client.post(f"/api/approvals/{old['id']}/edit", json={"changes": {"body": "Soon."}}))
    assert [each["id"] for each in ok(await one.client.get("/api/approvals"))] == [new["id"]]
    assert refusal(await one.client.post(f"/api/approvals/{old['id']}/approve")) == (409, "conflict")

    clicks = [site.client.post(f"/api/approvals/{new['id']}/approve") for site in (one, other) * 3]
    assert {ok(response)["state"] for response in await asyncio.gather(*clicks)} == {"done"}
    assert [mail.body for mail in post.send.sent] == ["Soon."]


async def test_rejecting_and_settling(site, post):
    rejected, doubtful = await propose(site), await propose(site)
    assert ok(await site.client.post(f"/api/approvals/{rejected['id']}/reject"))["state"] == "rejected"

    async def time_out(attempt):
        raise TimeoutError

    post.send.failure, path = time_out, f"/api/approvals/{doubtful['id']}"
    assert ok(await site.client.post(f"{path}/approve"))["state"] == "unknown"
    assert ok(await site.client.post(f"{path}/settle", json={"happened": True}))["state"] == "done"


async def test_nothing_of_anothers_can_be_seen_or_touched(site, post):
    answer, proposal = await hotel(site), await propose(site)
    escalation = ok(await site.client.post(f"/api/runs/{answer['run_id']}/dispute"))
    (memory,) = ok(await site.client.post("/api/memory", json={"text": "Be brief."}))
    ids = {"run_id": answer["run_id"], "job_id": answer["run_id"], "conversation_id": answer["conversation_id"], "n": 1}
    ids |= {"proposal_id": proposal["id"], "escalation_id": escalation["id"], "memory_id": memory["id"]}
    body = {"text": "x", "helpful": True, "happened": True, "changes": {}}
    other = site.client_for("manager@example.com")

    paths = ok(await other.get("/openapi.json"))["paths"]
    owned = [(verb, path) for path in paths for verb in paths[path] if any(f"{{{name}}}" in path for name in ids)]
    assert len(owned) > 15
    for verb, path in owned:
        assert refusal(await other.request(verb, path.format(**ids), json=body)) == (404, "not_found"), path
    for path in ("/api/ask", "/api/jobs", "/api/plan"):
        response = await other.post(path, json={"text": "hola", "conversation_id": answer["conversation_id"]})
        assert refusal(response) == (404, "not_found")
    for path in ("approvals", "conversations", "escalations", "memory"):
        assert ok(await other.get(f"/api/{path}")) == []
    assert post.send.sent == []


async def test_a_dispute_reaches_its_group_and_the_reply_comes_back(site):
    answer, hr = await hotel(site), site.client_for("hr@example.com")
    ok(await site.client.post(f"/api/runs/{answer['run_id']}/dispute", json={"note": "It is 150."}))
    assert refusal(await site.client.delete(f"/api/conversations/{answer['conversation_id']}")) == (409, "conflict")
    (escalation,) = ok(await hr.get("/api/escalations"))
    ok(await hr.post(f"/api/escalations/{escalation['id']}/reply", json={"text": "It went up in May."}))

    (news,) = ok(await site.client.get("/api/notifications"))
    assert "It went up in May." in news["text"] and not news["delivered"]
    assert [each["id"] for each in (await ask(site.client))["messages"]] == [news["id"]]
    assert (await ask(site.client))["messages"] == []


async def test_a_model_that_is_down_gives_503_and_the_question_is_kept(site):
    site.model.says("supervisor", httpx2.Response(503, json={"error": {"message": "down"}}))
    assert refusal(await site.client.post("/api/ask", json={"text": "hola"})) == (503, "unavailable")
    (heading,) = ok(await site.client.get("/api/conversations"))
    (exchange,) = ok(await site.client.get(f"/api/conversations/{heading['id']}"))["exchanges"]
    assert (exchange["question"], exchange["error"]["code"]) == ("hola", "unavailable")


async def test_users_are_picked_by_header_or_cookie(site):
    async def who(**options):
        return ok(await site.client.get("/api/me", **options))["user"]["email"]

    assert await who() == "employee@example.com"
    assert ok(await site.client.post("/api/session", json={"email": "HR@example.com"}))["roles"] == ["operator"]
    assert await who() == "hr@example.com"
    assert await who(headers={"X-Conserje-User": "finance@example.com"}) == "finance@example.com"
    assert await who(headers={"Cookie": "conserje_user=gone@example.com"}) == "employee@example.com"
    assert refusal(await site.client_for("nobody@example.com").get("/api/me")) == (403, "unknown_user")


async def test_the_auditor_sees_who_approved_and_what_they_were_shown(site):
    proposal, auditor = await propose(site), site.client_for("finance@example.com")
    ok(await site.client.post(f"/api/approvals/{proposal['id']}/approve"))
    query = {"proposal": proposal["id"], "user": "employee@example.com", "since": "2020-01-01"}
    records = ok(await auditor.get("/api/audit", params=query))["records"]
    (approval,) = [record for record in records if record.get("actor")]
    assert (approval["details"]["email"], approval["details"]["preview"]) == (
        "employee@example.com",
        proposal["preview"],
    )
    assert ok(await auditor.get("/api/audit?limit=1"))["truncated"]
    assert ok(await auditor.get("/api/audit/verify"))["valid"]
    for verb, path in (("GET", "audit"), ("GET", "audit/verify"), ("PUT", "people"), ("PUT", "documents/a.md")):
        assert refusal(await site.client.request(verb, f"/api/{path}")) == (403, "forbidden")


async def test_other_sites_and_names_are_refused_without_sign_in(site):
    for headers in (
        {"Host": "conserje.example.com"},
        {"Host": "localhost.example.com"},
        {"Host": "[::1"},
        {"Origin": "https://example.com"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"X-Forwarded-For": "192.0.2.1"},
    ):
        assert refusal(await site.client.post("/api/ask", json={"text": "hola"}, headers=headers)) == (403, "forbidden")
    for headers in ({"Host": "localhost:8000"}, {"Host": "[::1]:8000"}, {"Origin": site.url}):
        ok(await site.client.get("/api/me", headers=headers))
    ok(await site.client.get("/healthz", headers={"Host": "conserje.example.com"}))
    page = await site.client.get("/")
    assert "default-src 'none'" in page.headers["Content-Security-Policy"] and "<html" in page.text


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "conserje.example.com"])
def test_only_loopback_is_listened_on_without_sign_in(host):
    with pytest.raises(Misconfigured, match="Without sign-in"):
        listen(Settings(), host, 0)


def test_a_port_in_use_is_named():
    with listen(Settings(), "127.0.0.1", 0) as taken, pytest.raises(Unavailable, match="another --port"):
        listen(Settings(), "127.0.0.1", taken.getsockname()[1])


async def test_the_auditors_filters_are_the_command_lines(site):
    proposal, auditor = await propose(site), site.client_for("finance@example.com")
    ok(await site.client.post(f"/api/approvals/{proposal['id']}/reject"))
    (record,) = ok(await auditor.get("/api/audit?outcome=rejected&agent=actions"))["records"]
    day = record["at"][:10]
    assert record in ok(await auditor.get("/api/audit", params={"since": day, "until": day}))["records"]
    for query in ("outcom=rejected", "since=yesterday", "until=9999-12-31", "since=2026-03-02&until=2026-03-01"):
        assert refusal(await auditor.get(f"/api/audit?{query}")) == (400, "invalid_input")


async def test_behind_an_ingress_a_long_wait_ends_with_the_jobs_address(start, gate, monkeypatch):
    monkeypatch.setattr("app.channels.web.asking.LONGEST_WAIT_SECONDS", 0)
    site = await start()
    site.server.resources.settings = site.server.settings.model_copy(update={"public_url": site.url})
    waited = await site.client.post("/api/ask", json={"text": "hola"})
    assert refusal(waited) == (503, "unavailable")
    gate.opened.set()
    job = {"id": waited.json()["error"]["message"].rstrip(".").rpartition("/")[2]}
    assert (await ending(site.client, job))["state"] == "done"
