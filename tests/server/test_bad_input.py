import asyncio
import json
import random
import re
import urllib.error
import urllib.request

import pytest

from tests.server.scripts import ask, ok, propose, refusal

BODIES = {
    b"": 400,
    b"{": 400,
    b"[]": 400,
    b"null": 400,
    b"\xff\xfe\xfd": 400,
    b'{"text": 5}': 400,
    b'{"text": "  "}': 400,
    b'{"text": "a\\u0000b"}': 400,
    b'{"text": "\\ud800"}': 400,
    b'{"text": "\xed\xa0\x80"}': 400,
    b'{"text": "hola", "x": NaN}': 400,
    b'{"text": "hola", "x": ' + b"9" * 5000 + b"}": 400,
    b'{"text": "hola", "x": ' + b"[" * 40 + b"]" * 40 + b"}": 400,
    b"[" * 100_000: 400,
    b'{"text": "hola", "conversation_id": ""}': 404,
    b'{"text": "' + b"a" * 8001 + b'"}': 413,
    b'{"text": "' + b"a" * 2_000_000 + b'"}': 413,
}
IDS = ["0", "-1", "9" * 30, "%00", "%ff%fe", "%ED%A0%80", "'%20OR%201=1", "..%2F..", "a" * 2000, "%F0%9F%99%82", "%0A"]
VALUES = [None, True, -1, 10**30, 1e308, "", " ", "a", "é" * 9000, [], ["a"], {}, {"body": {"a": [None]}}, {"to": 1}]
FIELDS = ["text", "conversation_id", "changes", "happened", "helpful", "comment", "note", "email", "query"]
PARAMETERS = ["q", "top", "limit", "days", "closed", "format", "since", "until", "user", "readers", "next", "head"]


async def test_bad_bodies_are_refused_and_nothing_is_stored(site):
    for body, status in BODIES.items():
        assert refusal(await site.client.post("/api/ask", content=body))[0] == status, body[:60]

    async def endless():
        for _ in range(20):
            yield b" " * 65_536

    assert refusal(await site.client.post("/api/ask", content=endless())) == (413, "too_large")
    assert ok(await site.client.get("/api/conversations")) == []


async def test_a_client_that_sends_everything_first_still_gets_the_refusal(site):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="413"):
        await asyncio.to_thread(opener.open, f"{site.url}/api/ask", b"a" * 20_000_000)


async def test_json_is_taken_whatever_its_declared_type(site):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert ok(await site.client.post("/api/ask", content='{"text": "hola"}', headers=form))["status"] == "answered"


async def test_unknown_routes_have_the_usual_shape(site):
    assert refusal(await site.client.get("/api/nothing")) == (404, "not_found")
    assert refusal(await site.client.get("/api/ask")) == (405, "method_not_allowed")
    assert refusal(await site.client.get("/static/%2e%2e/guard.py")) == (404, "not_found")


async def test_no_request_gives_a_server_error(start):
    site, chance = await start(auditors="employee@example.com", operators="employee@example.com"), random.Random(8)
    known = [(await ask(site.client))["run_id"], (await propose(site))["id"]]
    paths = ok(await site.client.get("/openapi.json"))["paths"]
    routes = [(verb, path) for path in paths for verb in paths[path] if path != "/api/sql"]
    for verb, path in routes * 6:
        address = re.sub(r"\{\w+\}", lambda _: chance.choice(IDS + known * 4), path)
        odd = [*IDS, "", "0001-01-01T00:00:00%2B14:00", "a@b"]
        query = "&".join(f"{name}={chance.choice(odd)}" for name in chance.sample(PARAMETERS, 3))
        body = json.dumps({name: chance.choice(VALUES) for name in chance.sample(FIELDS, 6)})
        headers = {"Last-Event-ID": chance.choice(IDS), "X-Conserje-User": "employee@example.com"}
        response = await site.client.request(verb, f"{address}?{query}", content=body, headers=headers)
        assert response.status_code < 500, (verb, address[:200], query[:200], body[:300], response.text)
