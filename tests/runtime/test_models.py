"""Real llama.cpp on tiny models. This proves conversion and mechanics, never quality."""

import asyncio
import json
import random

import httpx
import numpy as np
import pytest

from app.local.chat import FALLBACK, PREFERRED
from app.local.models import EMBEDDER, RANKER
from app.local.weights import Weights
from app.settings.runtime import RuntimeSettings
from app.wiring.runtime import Runtime
from plugins.base import silent
from plugins.base.errors import Unavailable
from tests.runtime import checkpoints
from tests.runtime.checkpoints import Reference, tokens
from tests.runtime.processes import background, ended, kill

TEXTS = ["hola mundo", "the quick brown fox", "z"]
PREFERRED_FILE = f"{PREFERRED}/Qwen3-4B-Q4_K_M.gguf"


@pytest.fixture
def start(hub, home, tmp_path):
    hub.publish(EMBEDDER, checkpoints.encoder(tmp_path / "embedder", ranks=False))
    hub.publish(RANKER, checkpoints.encoder(tmp_path / "ranker", ranks=True))
    hub.publish(FALLBACK, checkpoints.chat(tmp_path / "chat"))

    def start(notices=None, model=None):
        settings = RuntimeSettings(home=home, cache=tmp_path / "cache", model=model, threads=1)
        return Runtime(settings, notify=([] if notices is None else notices).append)

    return start


def awkward_texts():
    choose = random.Random(0)
    parts = ["a", "b ", " ", "\n", "\x00", "\ud800", "ﷺ", "😀", "漢", "</s>", "<s>", "ñ"]
    return ["".join(choose.choices(parts, k=size)) for size in (0, 1, 2, 5, 120, 253, 254, 255, 500, 520, 100_000)]


async def complete(endpoint, text, key=None):
    schema = {"type": "object", "properties": {"a": {"enum": ["x"]}}, "required": ["a"], "additionalProperties": False}
    body = {
        "messages": [{"role": "user", "content": text}],
        "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}},
        "temperature": 0,
        "max_tokens": 200,
    }
    async with httpx.AsyncClient(trust_env=False, timeout=60) as client:
        headers = {"Authorization": f"Bearer {key or endpoint.key}"}
        return await client.post(f"{endpoint.url}/chat/completions", json=body, headers=headers)


async def test_the_embedder_matches_the_reference_takes_any_text_and_outlives_a_kill(start, home, tmp_path):
    expected = [Reference(tmp_path / "embedder").vector(tokens(text)) for text in TEXTS]
    async with start() as runtime:
        assert runtime.embedder.name == EMBEDDER
        assert len(await runtime.embedder.embed([])) == 0
        assert not home.exists()
        np.testing.assert_allclose(await runtime.embedder.embed(TEXTS * 30), expected * 30, atol=0.02)
        np.testing.assert_allclose(np.linalg.norm(await runtime.embedder.embed(awkward_texts()), axis=1), 1, atol=1e-4)

        await kill(*background(home).children())
        np.testing.assert_allclose(await runtime.embedder.embed(TEXTS), expected, atol=0.02)
        servers = background(home).children()
        await kill(background(home))
        await ended(*servers)
        np.testing.assert_allclose(await runtime.embedder.embed(TEXTS), expected, atol=0.02)


async def test_the_ranker_gives_the_reference_logits_in_order_and_takes_any_text(start, tmp_path):
    expected = [Reference(tmp_path / "ranker").logit(tokens("que tal", text)) for text in TEXTS]
    async with start() as runtime:
        assert await runtime.ranker.rank("que tal", []) == []
        assert await runtime.ranker.rank("que tal", TEXTS * 30) == pytest.approx(expected * 30, abs=0.03)
        for question in ("", "why " * 5000):
            assert np.isfinite(await runtime.ranker.rank(question, awkward_texts())).all()


@pytest.mark.parametrize("memory", [8 * 2**30, 16 * 2**30])
async def test_chat_needs_its_key_obeys_a_schema_and_keeps_six_prefixes_warm(start, monkeypatch, memory):
    monkeypatch.setattr("app.local.models.usable_memory", lambda: memory)
    async with start(model=FALLBACK) as runtime:
        endpoint = await runtime.chat_endpoint()
        assert (endpoint.embedded, endpoint.model) == (True, FALLBACK)
        assert (await complete(endpoint, "hi", key="wrong")).status_code == 401
        for letter in "cdefgh":
            await complete(endpoint, letter * 1500 + " first question")
        for letter in "gcehdf":
            reply = (await complete(endpoint, letter * 1500 + " another one")).json()
            assert reply["usage"]["prompt_tokens_details"]["cached_tokens"] >= 1500
            assert json.loads(reply["choices"][0]["message"]["content"]) == {"a": "x"}
        both = await asyncio.gather(complete(endpoint, "x" * 7900), complete(endpoint, "y" * 1000))
        assert [reply.status_code for reply in both] == [200, 200]


async def test_a_changed_model_replaces_the_old_one_unless_that_is_in_use(start, home, tmp_path):
    async with start(model=str(tmp_path / "chat")) as first:
        old = await first.chat_endpoint()
        async with start(model=FALLBACK) as second:
            assert (await second.chat_endpoint()).url != old.url
        assert await first.chat_endpoint() == old
        assert (await complete(old, "hi")).is_success
    assert len(background(home).children()) == 1


@pytest.mark.parametrize("fault", ["is not served", "does not load", "failed its self-check", None])
async def test_the_default_falls_back_says_why_once_and_remembers(start, hub, tmp_path, monkeypatch, fault):
    async def verdict(endpoint):
        return (await complete(endpoint, "hi")).is_success and fault is None

    monkeypatch.setattr("app.local.chat.answers_sensibly", verdict)
    working = (await Weights(tmp_path / "other", silent).chosen(str(tmp_path / "chat"))).read_bytes()
    hub.files[PREFERRED_FILE] = b"GGUF and no more" if fault == "does not load" else working
    hub.closed = {PREFERRED} if fault == "is not served" else set()
    notices = []
    for _ in range(2):
        async with start(notices) as runtime:
            assert (await runtime.chat_endpoint()).model == (FALLBACK if fault else PREFERRED)
        hub.down = True
    assert [fault in notice for notice in notices] == ([True] if fault else [])


async def test_a_hub_that_is_down_decides_nothing(start, hub, tmp_path):
    hub.down = True
    async with start() as runtime:
        with pytest.raises(Unavailable, match="HTTP 503"):
            await runtime.chat_endpoint()
    assert not (tmp_path / "cache/models/chat-model.txt").exists()
