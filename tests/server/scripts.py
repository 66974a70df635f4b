"""What many of these tests do."""

import asyncio
import json

from tests.support.server import until
from tests.support.team import plan
from tests.team.scripts import MAIL, MAIL_TASK


class Gate:
    def __init__(self):
        self.opened, self.waiting = asyncio.Event(), 0

    async def __call__(self, request):
        self.waiting += 1
        await self.opened.wait()
        return plan(reply="greeting")

    async def reached(self, times=1):
        async def enough():
            return self.waiting >= times

        await until(enough)


def ok(response):
    assert response.is_success, response.text
    return response.json() if response.content else None


def refusal(response):
    """Its status and code, having checked its shape."""
    error = response.json()["error"]
    assert set(error) == {"code", "message"}
    assert ("Retry-After" in response.headers) == (response.status_code in (429, 503))
    return response.status_code, error["code"]


async def ask(client, text="hola", **fields):
    return ok(await client.post("/api/ask", json={"text": text, **fields}))


async def submit(client, text="hola", **fields):
    return ok(await client.post("/api/jobs", json={"text": text, **fields}))


async def events(client, job, **options):
    """The whole stream, as pairs of a name and data."""
    stream = (await client.get(f"/api/jobs/{job['id']}/events", **options)).text
    blocks = [dict(line.split(": ", 1) for line in block.splitlines()) for block in stream.strip().split("\n\n")]
    return [(block["event"], json.loads(block["data"])) for block in blocks if "event" in block]


async def ending(client, job):
    name, data = (await events(client, job))[-1]
    assert name == "end"
    return data


async def propose(site, client=None):
    site.model.says("supervisor", plan(MAIL_TASK)).says("actions", MAIL)
    return (await ask(client or site.client, "Mail ana@example.com that the report is ready"))["proposals"][0]
