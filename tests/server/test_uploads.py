"""Ingest as a job."""

import asyncio

import pytest

from app.jobs import uploads
from plugins.base.errors import Unavailable
from tests.documents.conftest import price_list
from tests.server.scripts import ending, ok, refusal, submit
from tests.support.embedder import WordEmbedder
from tests.support.server import until

OPERATOR, LATER = "hr@example.com", {"Prefer": "wait=0, Respond-Async"}


class Held(WordEmbedder):
    """Embeds one batch for each permit."""

    def __init__(self):
        super().__init__()
        self.permits, self.batches = asyncio.Semaphore(0), 0

    async def embed(self, texts):
        self.batches += 1
        await self.permits.acquire()
        return await super().embed(texts)

    def open(self):
        for _ in range(100):
            self.permits.release()


@pytest.fixture
def embedder(resources):
    resources.embedder = Held()
    return resources.embedder


async def reaching(client, job, **fields):
    async def there():
        found = ok(await client.get(f"/api/jobs/{job['id']}"))
        return all(test(found[name]) for name, test in fields.items()) and found

    return await until(there)


async def ended(client, job):
    return await reaching(client, job, state=lambda state: state in ("done", "failed"))


async def test_an_upload_shows_its_progress_and_holds_up_no_question(embedder, start):
    site = await start(workers=2)
    operator = site.client_for(OPERATOR)
    reply = await operator.put("/api/documents/prices.md", content=price_list(200), headers=LATER)
    job = reply.json()
    assert (reply.status_code, reply.headers["Location"]) == (202, f"/api/jobs/{job['id']}")
    assert refusal(await site.client.get(reply.headers["Location"])) == (404, "not_found")
    embedder.permits.release()
    assert (await reaching(operator, job, progress=lambda share: 0 < share < 1))["state"] == "running"
    assert (await ending(site.client, await submit(site.client)))["state"] == "done"
    embedder.open()
    job = await ended(operator, job)
    assert (job["state"], job["progress"], job["summary"]["added"], job["error"]) == ("done", 1, 1, None)


async def test_ingest_waits_for_questions_that_share_its_processor(embedder, resources, start, gate):
    resources.ranker = object()
    embedder.open()
    site = await start()
    operator, question = site.client_for(OPERATOR), await submit(site.client)
    await gate.reached()
    job = ok(await operator.put("/api/documents/a.md", content=b"Hello.", headers=LATER))
    await reaching(operator, job, state=lambda state: state == "running")
    await asyncio.sleep(0.6)
    assert embedder.batches == 0
    gate.opened.set()
    await ending(site.client, question)
    assert (await ended(operator, job))["state"] == "done"


async def test_slow_uploads_become_jobs_and_outlive_their_replica_in_order(embedder, replica, monkeypatch):
    monkeypatch.setattr("app.channels.web.operating.REPLY_SECONDS", 0.05)
    async with replica() as site:
        operator = site.client_for(OPERATOR)
        replies = [await operator.put("/api/documents/a.md", content=text) for text in (b"First.", b"Second.")]
        assert [reply.status_code for reply in replies] == [202, 202]
    embedder.open()
    async with replica() as site:
        operator = site.client_for(OPERATOR)
        assert (await ended(operator, replies[1].json()))["summary"]["updated"] == 1
        [document] = ok(await operator.get("/api/documents"))
        assert (await operator.get(f"/api/documents/{document['id']}/original")).content == b"Second."


async def test_an_upload_that_fails_says_why(resources, start, monkeypatch):
    async def down(texts):
        raise Unavailable("The embedder is down.")

    resources.embedder.embed = down
    operator = (await start()).client_for(OPERATOR)
    job = await ended(operator, ok(await operator.put("/api/documents/a.pdf", content=b"junk", headers=LATER)))
    assert (job["state"], job["error"]["code"], len(job["summary"]["failed"])) == ("failed", "invalid_input", 1)
    assert refusal(await operator.put("/api/documents/a.md?readers=,", content=b"Hi.", headers=LATER))[0] == 400
    assert refusal(await operator.put("/api/documents/a.md", content=b"Hi.")) == (503, "unavailable")
    monkeypatch.setattr(uploads, "ATTEMPTS", 0)
    assert "interrupted" in (await operator.put("/api/documents/a.md", content=b"Hi.")).text
    monkeypatch.setattr(uploads, "MAX_WAITING_BYTES", 2)
    assert "Too many documents" in (await operator.put("/api/documents/a.md", content=b"Hi.")).text
