"""A home that the first release filled opens whole."""

import gzip
import json

from tests.upgrade.release import ELENA, FELIX, MANIFEST, MARTA, RELEASED, ROSA


def lost(then, now, place):
    """Where a reply no longer holds what it held. It may hold more fields."""
    if isinstance(then, dict) and isinstance(now, dict):
        return [gap for key in then for gap in lost(then[key], now.get(key, "missing"), f"{place}.{key}")]
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [gap for n, item in enumerate(then) for gap in lost(item, now[n], f"{place}[{n}]")]
    return [] if then == now else [f"{place}: {then!r:.200} became {now!r:.200}"]


async def get(client, path, **query):
    reply = await client.get(path, params=query or None)
    assert reply.status_code == 200, (path, reply.text)
    return reply.json()


async def test_everything_reads_as_it_did(site):
    """History, traces, ratings, proposals, escalations, notifications, memory, documents, mail and the audit log."""
    for user, replies in json.loads(gzip.decompress((RELEASED / "replies.json.gz").read_bytes())).items():
        client = site.client_for(user)
        for path, then in replies.items():
            assert not lost(then, await get(client, path), f"{user} {path}")
    rated = await get(site.client, f"/api/conversations/{MANIFEST['conversations']['rated']}")
    assert rated["exchanges"][0]["rating"] == 1


async def test_documents_are_found_by_their_readers_alone(site):
    for user, reads in ((ELENA, False), (FELIX, False), (MARTA, True), (ROSA, True)):
        found = await get(site.client_for(user), "/api/search", q="director bonus")
        assert ("bonus.md" in [passage["source"] for passage in found]) is reads
    cited = f"/api/runs/{MANIFEST['runs']['rated']}/citations/1"
    assert "130 €" in (await site.client.get(f"{cited}/original")).text


async def test_an_open_escalation_can_be_closed(site):
    finance = site.client_for(FELIX)
    assert (await finance.post(f"/api/escalations/{MANIFEST['escalation']}/close", json={})).is_success
    assert await get(finance, "/api/escalations") == []


async def test_every_pending_proposal_runs_and_the_audit_chain_grows(site, tmp_path):
    pending = [proposal for proposal in MANIFEST["proposals"] if proposal["state"] == "pending"]
    assert len({proposal["tool"] for proposal in pending}) == 9
    for proposal in pending:
        reply = await site.client_for(proposal["user"]).post(f"/api/approvals/{proposal['id']}/approve", json={})
        assert reply.json().get("state") == "done", reply.text
    assert "Tarjeta perdida ✉" in [mail["subject"] for mail in await get(site.client, "/api/outbox")]
    assert (tmp_path / "released" / "2027-01-13.sample-3").exists()
    chain = await get(site.client_for(FELIX), "/api/audit/verify", head=MANIFEST["audit"]["head"])
    assert chain["valid"]
    assert chain["records"] > MANIFEST["audit"]["records"] + len(pending)
