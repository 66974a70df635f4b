"""The operator's documents, usage, and the switch on writes."""

from tests.curation.scripts import FINANCE, HR, ticket, unanswered
from tests.page.scripts import citing
from tests.server.scripts import ask, ok, refusal


async def kept(hr):
    return {each["source"]: each for each in ok(await hr.get("/api/library"))["documents"]}


async def test_a_replacement_keeps_its_place_and_its_readers_and_a_bad_one_changes_nothing(site, hr):
    before = await kept(hr)
    bands = {"replaces": before["bandas-salariales.md"]["id"]}
    assert (await hr.put("/api/documents/bands.pdf", params=bands, content=b"%PDF-broken")).status_code == 422
    assert refusal(await hr.put("/api/documents/a.md", params={"replaces": "x"}, content="A.")) == (404, "not_found")
    assert await kept(hr) == before
    ok(await hr.put("/api/documents/bands.txt", params=bands, content="Seniors earn 77.000 €."))
    after = await kept(hr)
    assert after.keys() ^ before.keys() == {"bands.txt", "bandas-salariales.md"}
    assert (after["bands.txt"]["id"], after["bands.txt"]["readers"]) == (bands["replaces"], ["hr"])


async def test_a_question_is_tried_with_the_groups_documents_alone_and_leaves_no_run(site, hr, pool):
    ok(await hr.put("/api/documents/vault.md", params={"readers": "finance"}, content="The vault opens at 9."))
    site.model.says("documents", citing("The vault opens at 9."))
    trial = {"text": "When does the vault open?"}
    assert "opens at 9" in ok(await hr.post("/api/library/try", json=trial | {"groups": ["finance"]}))["answer"]
    assert ok(await hr.post("/api/library/try", json=trial))["status"] == "not_found"
    assert await pool.fetchval("SELECT count(*) FROM conserje.runs") == 0
    audit = ok(await site.client_for(FINANCE).get("/api/audit", params={"event": "operation", "user": HR}))
    assert [each["tool"] for each in audit["records"]] == ["upload", "try_question", "try_question"]


async def test_usage_counts_by_week_and_specialist(site, hr, pool):
    assert ok(await hr.get("/api/usage"))["total"]["questions"] == 0
    old = await ask(site.client, unanswered(site.model, "Where are bicycles kept?"))
    await pool.execute("UPDATE conserje.runs SET asked_at = asked_at - interval '7 days'")
    ok(await site.client.post(f"/api/runs/{old['run_id']}/feedback", json={"helpful": False}))
    [card] = (await ask(site.client, ticket(site.model)))["proposals"]
    ok(await site.client.post(f"/api/approvals/{card['id']}/approve"))
    await ask(hr, ticket(site.model))

    def figures(row):
        return [row[name] for name in ("people", "questions", "answered", "rated", "helpful", "proposed", "approved")]

    reply = await hr.get("/api/usage", params={"weeks": 3})
    usage, first, second = ok(reply), [1, 1, 0, 1, 0, 0, 0], [2, 2, 2, 0, 0, 2, 1]
    assert figures(usage["total"]) == [2, 3, 2, 1, 0, 2, 1] and usage["total"]["median_seconds"] > 0
    assert list(map(figures, usage["weeks"])) == [[0] * 7, first, second]
    assert {row["specialist"]: figures(row) for row in usage["specialists"]} == {
        "documents": first,
        "escalations": second,
    }
    assert figures(ok(await hr.get("/api/usage", params={"specialist": "documents"}))["total"]) == first
    assert "sample-" not in reply.text and "@" not in reply.text


async def test_the_switch_stops_a_write(site, hr):
    [card] = (await ask(site.client, ticket(site.model)))["proposals"]
    approve = f"/api/approvals/{card['id']}/approve"
    assert ok(await hr.put("/api/writes", json={"enabled": False})) == {"enabled": False, "locked": False}
    assert refusal(await site.client.post(approve)) == (503, "writes_off")
    ok(await hr.put("/api/writes", json={"enabled": True}))
    assert ok(await site.client.post(approve))["state"] == "done"
    audit = ok(await site.client_for(FINANCE).get("/api/audit", params={"event": "switch", "user": HR}))
    assert [each["outcome"] for each in audit["records"]] == ["writes off", "writes on"]
