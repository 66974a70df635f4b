import asyncio
import json
import socket
import subprocess
import sys

import numpy as np
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from app.models.embeddings import RemoteEmbedder
from app.settings import load_settings
from app.settings.runtime import RuntimeSettings
from app.wiring.runtime import Runtime
from plugins.base.errors import Misconfigured, Unavailable


class Api:
    """A text's vector is (its length, 1), and rows come back in reverse order."""

    def __init__(self):
        self.keys, self.reply, self.limit = [], None, 1000
        self.sizes, self.headers = [], {}

    async def answer(self, request):
        self.keys.append(request.headers["Authorization"])
        if self.reply:
            return web.json_response(self.reply[1], status=self.reply[0])
        texts = (await request.json())["input"]
        if not all(0 < len(text) <= self.limit for text in texts):
            return web.json_response({"error": {"message": "maximum context length exceeded"}}, status=400)
        self.sizes.append(len(texts))
        rows = [{"index": n, "embedding": [len(text), 1]} for n, text in enumerate(texts)]
        return web.json_response({"data": rows[::-1]}, headers=self.headers)


@pytest.fixture
async def api(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("OPENAI_API_KEY", "meant for someone else")
    monkeypatch.setattr("app.models.embeddings.REMOTE_RETRIES", 0)
    api, application = Api(), web.Application()
    application.router.add_post("/v1/{path:embeddings|chat/completions}", api.answer)
    async with TestServer(application) as server:
        api.url = str(server.make_url("/v1"))
        yield api


async def embed(api, texts, key=None):
    embedder = RemoteEmbedder(api.url, "model", key)
    try:
        return await embedder.embed(texts)
    finally:
        await embedder.close()


async def test_vectors_are_unit_rows_in_order_and_only_what_is_too_long_is_cut(api):
    vectors = await embed(api, ["x" * size for size in (*range(40), 900, 50_000)])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-6)
    np.testing.assert_allclose(vectors[:, 0] / vectors[:, 1], [1, *range(1, 40), 900, 1000], rtol=1e-5)
    assert set(api.keys) == {"Bearer none"}


async def test_batches_suit_the_provider_and_a_short_quota_is_left_to_questions(api):
    embedder = RemoteEmbedder(api.url, "model", batch=2048)
    await embedder.embed(["x"] * 2050 + ["y" * 1000] * 70)
    assert api.sizes == [2048, 65, 7]
    api.sizes, api.headers = [], {"x-ratelimit-remaining-tokens": "400", "x-ratelimit-limit-tokens": "1000"}
    await embedder.embed(["a question"])
    ingest = asyncio.create_task(embedder.spare_quota())
    await embedder.embed(["another question"])
    assert api.sizes == [1, 1] and not ingest.done()
    ingest.cancel()
    await embedder.close()


async def test_a_token_provider_is_asked_for_each_request(api):
    tokens = iter("ab")

    async def provider():
        return next(tokens)

    await embed(api, ["x"] * 40, provider)
    assert api.keys == ["Bearer a", "Bearer b"]


@pytest.mark.parametrize(
    ("reply", "kind", "message"),
    [
        ((401, {}), Misconfigured, "CONSERJE_EMBEDDING_KEY"),
        ((429, {}), Unavailable, "throttled"),
        ((404, {}), Unavailable, "HTTP 404"),
        ((200, "welcome"), Unavailable, "not valid"),
        ((200, {"data": []}), Unavailable, "not valid"),
        ((200, {"data": [{"index": 0, "embedding": [0, 0]}]}), Unavailable, "not valid"),
        ((200, {"data": [{"index": 0, "embedding": None}]}), Unavailable, "not valid"),
    ],
)
async def test_a_bad_reply_is_one_line(api, reply, kind, message):
    api.reply = reply
    with pytest.raises(kind, match=message):
        await embed(api, ["x"])


async def test_a_question_does_not_wait_long_for_an_endpoint_that_hangs(monkeypatch, caplog):
    caplog.set_level("INFO", "conserje.events")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr("app.models.embeddings.REMOTE_RETRIES", 0)
    monkeypatch.setattr("app.models.embeddings.REMOTE_SECONDS", None)
    monkeypatch.setattr("app.models.embeddings.QUESTION_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        embedder = RemoteEmbedder(f"http://127.0.0.1:{silent.getsockname()[1]}/v1", "model")
        with pytest.raises(Unavailable):
            await embedder.embed(["a question"])
        await embedder.close()
    assert "outage" in caplog.messages


def test_with_three_urls_nothing_embedded_is_started_or_imported(tmp_path):
    script = """
import asyncio, json, sys
from app.settings.runtime import RuntimeSettings
from app.wiring.runtime import Runtime
async def main():
    url = "http://127.0.0.1:1"
    settings = RuntimeSettings(home="h", cache="c", database_url="postgresql:///x", model_url=url, embedding_url=url)
    async with Runtime(settings) as runtime:
        print(json.dumps([await runtime.database_url(), (await runtime.chat_endpoint()).url, runtime.ranker]))
asyncio.run(main())
print(json.dumps(list(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True)
    used, modules = map(json.loads, done.stdout.splitlines())
    assert used == ["postgresql:///x", "http://127.0.0.1:1/v1", None]
    assert {"rattler", "xllamacpp", "onnxruntime", "gguf", "safetensors", "numpy", "openai"}.isdisjoint(modules)
    assert list(tmp_path.iterdir()) == []


async def test_a_missing_embedded_package_is_named_with_the_setting_that_replaces_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    async with Runtime(RuntimeSettings(home=tmp_path, cache=tmp_path)) as runtime:
        with pytest.raises(Misconfigured, match=r"pip install xllamacpp.*CONSERJE_MODEL_URL"):
            await runtime.chat_endpoint()
        with pytest.raises(Misconfigured, match=r"pip install onnxruntime.*CONSERJE_EMBEDDING_URL"):
            await runtime.embedder.embed(["x"])


@pytest.mark.parametrize(
    ("name", "value"),
    [("CONSERJE_MODEL_URL", "localhost:8080"), ("CONSERJE_EMBEDDING_URL", "http://x:port"), ("CONSERJE_THREADS", "0")],
)
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(Misconfigured, match=name):
        load_settings()
