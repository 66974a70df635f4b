"""The routes over the sample company and its real plugins."""

import csv
import io
from datetime import UTC, datetime

import pytest

from app.identity.importing import import_people
from tests.server.scripts import ask, ok, refusal
from tests.support.issuer import running_issuer
from tests.support.server import serving
from tests.support.team import call, claim, plan, task
from tests.team.miniature import TEAM

BANDS = "The secret band for a zookeeper is called Kestrel."
HR_GROUP, ROSA = "aaaaaaaa-0000-4000-8000-000000000001", "hr@example.com"


@pytest.fixture
async def site(resources):
    resources.clock = lambda: datetime(2026, 12, 11, 9, tzinfo=UTC)
    async with serving(resources) as site:
        yield site
    assert not site.model.unexpected, [(each.agent, each.text[-600:]) for each in site.model.unexpected]


async def upload(client, name, text, **params):
    return await client.put(f"/api/documents/{name}", content=text.encode(), params=params)


async def found(client):
    return [match["source"] for match in ok(await client.get("/api/search", params={"q": "zookeeper band", "top": 3}))]


async def cite_bands(site, client, *more):
    site.model.says("supervisor", plan(task("documents", "The secret band for a zookeeper"), *more))
    site.model.says("documents", call("report", findings=[claim(BANDS)]))
    return await ask(client, "What is the secret band for a zookeeper? Mail it to manager@example.com")


async def test_an_operator_ingests_and_a_citation_opens_its_source(site):
    operator = site.client_for(ROSA)
    assert ok(await upload(operator, 'año "26".md', BANDS))["added"] == 1
    assert refusal(await upload(operator, "broken.pdf", "not a PDF")) == (422, "invalid_input")
    assert await found(site.client) == ['año "26".md']

    cited = f"/api/runs/{(await cite_bands(site, site.client))['run_id']}/citations/1"
    source = ok(await site.client.get(cited))
    assert source["citation"]["quote"] in source["document"]["passages"][0]["text"]
    original = await site.client.get(f"{cited}/original")
    assert original.text == BANDS and original.headers["Content-Disposition"].endswith("a%C3%B1o%20%2226%22.md")
    assert refusal(await site.client.get(f"{cited}/export")) == (400, "invalid_input")

    ok(await operator.delete(f"/api/documents/{source['document']['id']}"))
    assert (await found(site.client), (await site.client.get(cited)).status_code) == ([], 404)


async def test_an_operator_removes_by_name_what_they_may_not_read(site, tmp_path):
    operator = site.client_for(ROSA)
    ok(await upload(operator, "bands.md", BANDS, readers="finance"))
    assert ok(await operator.get("/api/documents")) == []
    (twin := tmp_path / "bands.md").write_text("A keeper starts at nine.")
    await (await site.server.library()).ingest([twin], ["everyone"])
    assert refusal(await operator.delete("/api/documents/bands.md")) == (409, "conflict")

    (readable,) = ok(await operator.get("/api/documents"))
    ok(await operator.delete(f"/api/documents/{readable['id']}"))
    assert refusal(await site.client.delete("/api/documents/bands.md")) == (403, "forbidden")
    ok(await operator.delete("/api/documents/bands.md"))
    assert await found(site.client_for("finance@example.com")) == []
    assert refusal(await operator.delete("/api/documents/bands.md")) == (404, "not_found")


async def test_queries_and_exports_are_the_callers_own(site):
    async def sql(client, query):
        return await client.post("/api/sql", json={"query": query})

    counting = "SELECT count(*) FROM salaries"
    assert ok(await sql(site.client, counting)) == {
        "columns": ["count"],
        "rows": [[1]],
        "truncated": False,
        "partial": True,
    }
    assert ok(await sql(site.client_for(ROSA), counting))["rows"] == [[200]]
    for query in ("DELETE FROM salaries", "", "SELECT 1/0", "SELECT " + "(" * 5000, "SELECT * FROM conserje.people"):
        assert refusal(await sql(site.client, query))[0] in (400, 413), query[:40]

    site.model.says("supervisor", plan(task("data", "Show the raw rows of expenses")))
    site.model.says("data", call("select", sql="SELECT amount, spent_on FROM expenses"))
    export = f"/api/runs/{(await ask(site.client, 'Show the raw rows of expenses'))['run_id']}/citations/1/export"
    rows = list(csv.reader(io.StringIO((await site.client.get(export)).text)))
    assert [[len(rows) - 1]] == ok(await sql(site.client, "SELECT count(*) FROM expenses"))["rows"]
    assert (await site.client.get(export, params={"format": "xlsx"})).content.startswith(b"PK")


async def test_a_manager_decides_leave_from_a_notification(site):
    manager, day = site.client_for("manager@example.com"), "2 to 5 June 2027"
    site.model.says("supervisor", plan(task("leave", f"Book {day}", writes=["request_leave"])))
    site.model.says("leave", call("request_leave", when=day)).always("documents", call("report", findings=[]))
    (request,) = (await ask(site.client, f"Book {day}"))["proposals"]
    assert ok(await site.client.post(f"/api/approvals/{request['id']}/approve"))["state"] == "done"

    (news,) = ok(await manager.get("/api/notifications"))
    assert refusal(await site.client.post(f"/api/notifications/{news['id']}/choices/0")) == (404, "not_found")
    (decision,) = ok(await manager.post(f"/api/notifications/{news['id']}/choices/0"))["proposals"]
    assert ok(await manager.post(f"/api/approvals/{decision['id']}/approve"))["state"] == "done"
    ok(await site.client.post("/api/notifications/read"))
    assert [each["delivered"] for each in ok(await site.client.get("/api/notifications"))] == [True]


async def test_an_approved_mail_is_in_both_mailboxes(site):
    site.model.says("supervisor", plan(task("actions", "Mail it", writes=["send_mail"])))
    site.model.says("actions", call("send_mail", to=["manager@example.com"], subject="Report", body="It is ready."))
    (proposal,) = (await ask(site.client, "Mail manager@example.com that the report is ready"))["proposals"]
    ok(await site.client.post(f"/api/approvals/{proposal['id']}/approve"))
    sent = ok(await site.client.get("/api/outbox"))[-1]
    assert (sent["from"], sent["to"], sent["subject"]) == ("employee@example.com", ["manager@example.com"], "Report")
    assert "Report" in [mail["subject"] for mail in ok(await site.client_for(sent["to"][0]).get("/api/inbox"))]
    assert ok(await site.client.get("/api/calendar?days=30"))


@pytest.mark.parametrize("change", ["loses a group in Entra", "loses a group in their record", "leaves"])
async def test_access_ends_in_search_in_old_citations_and_on_pending_cards(
    resources, tmp_path, monkeypatch, model, post, change
):
    with running_issuer(tmp_path, monkeypatch) as issuer:
        (team := tmp_path / "team.toml").write_text(TEAM, encoding="utf-8")
        settings = issuer.settings | {"groups": f"{HR_GROUP}=hr", "operators": ROSA, "team": team}
        async with serving(resources, model, plugins={"actions": post}, **settings) as site:
            ok(await upload(site.client_for(token=issuer.token(ROSA)), "bands.md", BANDS, readers="hr"))
            in_record = change == "loses a group in their record"
            await import_people(resources.pool, "a.csv", b"email,groups\nemployee@example.com," + b"hr" * in_record)
            before = site.client_for(token=issuer.token(groups=[] if in_record else [HR_GROUP]))
            model.says("actions", call("send_mail", to="manager@example.com", body="As you asked:"))
            answer = await cite_bands(site, before, task("actions", "Mail it", writes=["send_mail"], shares=[1]))
            (card,), run = answer["proposals"], f"/api/runs/{answer['run_id']}"
            assert await found(before) == ["bands.md"] and BANDS in card["arguments"]["body"]

            active = b"no" if change == "leaves" else b"yes"
            await import_people(resources.pool, "a.csv", b"email,groups,active\nemployee@example.com,," + active)
            after = before if change == "leaves" else site.client_for(token=issuer.token(groups=[]))
            await resources.pool.execute("UPDATE server.identities SET checked_at = 'epoch'")
            reads = ["/api/search?q=zookeeper+band", "/api/approvals", f"/api/approvals/{card['id']}", "/api/documents"]
            reads += [run, f"/api/jobs/{answer['run_id']}", f"/api/conversations/{answer['conversation_id']}"]
            links = [
                f"{run}/citations/1",
                f"{run}/citations/1/original",
                f"/api/documents/{answer['citations'][0]['ref']}",
            ]
            for path in reads + links:
                response = await after.get(path)
                assert "Kestrel" not in response.text and "bands.md" not in response.text, path
                assert response.status_code in (
                    (403,) if change == "leaves" else (404,) if path in links else (200, 404)
                )
            assert (await after.post(f"/api/approvals/{card['id']}/approve")).status_code in (403, 409)
            assert post.send.sent == []
