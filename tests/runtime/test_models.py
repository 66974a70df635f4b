"""Real llama.cpp and ONNX Runtime on tiny models. This proves conversion and mechanics, never quality."""

import asyncio
import json
import os
import random
from pathlib import Path

import httpx
import numpy as np
import pytest

from app.local.model_files.weights import Weights
from app.local.models import EMBEDDER, QWEN3, RANKER, SMOLLM2, SMOLLM3
from app.settings.runtime import RuntimeSettings
from app.wiring.runtime import Runtime
from plugins.base import silent
from plugins.base.errors import Unavailable
from tests.runtime import checkpoints
from tests.runtime.checkpoints import Reference, tokens
from tests.runtime.processes import background, ended, kill

TEXTS = ["hola mundo", "the quick brown fox", "z"]


@pytest.fixture
def start(hub, home, tmp_path):
    hub.publish(EMBEDDER, checkpoints.encoder(tmp_path / "embedder", ranks=False))
    hub.publish(RANKER, checkpoints.encoder(tmp_path / "ranker", ranks=True))
    hub.publish(SMOLLM2, checkpoints.chat(tmp_path / "chat"))
    hub.publish(SMOLLM3, checkpoints.sharded_chat(tmp_path / "shards"))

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


async def test_the_embedder_matches_the_reference_and_takes_any_text(start, home, tmp_path):
    expected = [Reference(tmp_path / "embedder").vector(tokens(text)) for text in TEXTS]
    async with start() as runtime:
        assert runtime.embedder.name == EMBEDDER
        assert len(await runtime.embedder.embed([])) == 0
        assert not (tmp_path / "cache").exists()
        vectors = await runtime.embedder.embed(TEXTS * 30)
        np.testing.assert_allclose(vectors, expected * 30, atol=0.02)
        np.testing.assert_array_equal(await runtime.embedder.embed(TEXTS[1:2]), vectors[1:2])
        np.testing.assert_allclose(np.linalg.norm(await runtime.embedder.embed(awkward_texts()), axis=1), 1, atol=1e-4)
    assert not home.exists()
    assert not list((tmp_path / "cache").rglob("*.safetensors"))
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


async def test_a_question_does_not_wait_for_a_batch(start):
    async with start() as runtime:
        await runtime.embedder.embed(TEXTS)
        batch = asyncio.create_task(runtime.embedder.embed(TEXTS * 300))
        await asyncio.sleep(0)
        await asyncio.sleep(0)
        await runtime.embedder.embed(["que tal"])
        assert not batch.done()
        await batch


async def test_the_cache_of_a_release_is_converted_with_no_hub(start, hub, tmp_path):
    kept = Weights(tmp_path / "cache", silent).place(RANKER)
    kept.parent.mkdir(parents=True)
    released, hub.down = (Path(__file__).parent / "released" / "ranker.gguf").read_bytes(), True
    expected = [Reference(tmp_path / "ranker").logit(tokens("que tal", text)) for text in TEXTS]
    async with start() as runtime:
        kept.write_bytes(released[:5000])
        with pytest.raises(Unavailable, match=r"gguf is damaged"):
            await runtime.ranker.rank("que tal", TEXTS)
        kept.write_bytes(released)
        assert await runtime.ranker.rank("que tal", TEXTS) == pytest.approx(expected, abs=0.03)


async def test_a_damaged_encoder_is_named(start, tmp_path):
    folder = await Weights(tmp_path / "cache", silent).encoder(EMBEDDER)
    (folder / "graph.onnx").write_bytes(b"half")
    async with start() as runtime:
        with pytest.raises(Unavailable, match=r"Cannot load .*encoder"):
            await runtime.embedder.embed(TEXTS)


async def test_the_ranker_gives_the_reference_logits_in_order_and_takes_any_text(start, tmp_path):
    expected = [Reference(tmp_path / "ranker").logit(tokens("que tal", text)) for text in TEXTS]
    async with start() as runtime:
        assert await runtime.ranker.rank("que tal", []) == []
        assert await runtime.ranker.rank("que tal", TEXTS * 30) == pytest.approx(expected * 30, abs=0.03)
        for question in ("", "why " * 5000):
            assert np.isfinite(await runtime.ranker.rank(question, awkward_texts())).all()


@pytest.mark.parametrize("memory", [8 * 2**30, 16 * 2**30])
async def test_chat_needs_its_key_obeys_a_schema_and_keeps_twenty_prefixes_warm(start, monkeypatch, memory):
    monkeypatch.setattr("app.local.models.usable_memory", lambda: memory)
    async with start(model=SMOLLM2) as runtime:
        endpoint = await runtime.chat_endpoint()
        assert (endpoint.embedded, endpoint.model) == (True, SMOLLM2)
        assert (await complete(endpoint, "hi", key="wrong")).status_code == 401
        letters = list("cdefghijklmnopqrstuv")
        for letter in letters:
            await complete(endpoint, letter * 900 + " first question")
        for letter in random.Random(0).sample(letters, len(letters)):
            reply = (await complete(endpoint, letter * 900 + " another one")).json()
            assert reply["usage"]["prompt_tokens_details"]["cached_tokens"] >= 900
            assert json.loads(reply["choices"][0]["message"]["content"]) == {"a": "x"}
        both = await asyncio.gather(complete(endpoint, "x" * 7900), complete(endpoint, "y" * 1000))
        assert [reply.status_code for reply in both] == [200, 200]


async def test_a_changed_model_replaces_the_old_one_unless_that_is_in_use(start, home, tmp_path):
    async with start(model=str(tmp_path / "chat")) as first:
        old = await first.chat_endpoint()
        async with start(model=SMOLLM2) as second:
            assert (await second.chat_endpoint()).url != old.url
        assert await first.chat_endpoint() == old
        assert (await complete(old, "hi")).is_success
    assert len(background(home).children()) == 1


async def default_model(start, notices):
    async with start(notices) as runtime:
        return (await runtime.chat_endpoint()).model


def remember(tmp_path, name):
    (tmp_path / "cache/models").mkdir(parents=True, exist_ok=True)
    (tmp_path / "cache/models/chat-model.txt").write_text(f"{name}\n")


async def test_the_default_is_converted_from_shards_and_does_not_think_aloud(start):
    notices = []
    async with start(notices) as runtime:
        endpoint = await runtime.chat_endpoint()
        reply = (await complete(endpoint, "hi")).json()
    assert (endpoint.model, notices) == (SMOLLM3, [])
    assert json.loads(reply["choices"][0]["message"]["content"]) == {"a": "x"}
    assert reply["usage"]["prompt_tokens"] < 100


async def test_a_cache_that_remembers_smollm2_moves_up_when_it_can_and_says_so_once(start, hub, tmp_path):
    await Weights(tmp_path / "cache", silent).from_hub(SMOLLM2)
    remember(tmp_path, SMOLLM2)
    hub.down, notices = True, []
    assert await default_model(start, notices) == SMOLLM2
    hub.down = False
    assert [await default_model(start, notices) for _ in range(2)] == [SMOLLM3, SMOLLM3]
    stays, moves = notices
    assert "cannot be downloaded now" in stays
    assert moves.startswith(f"{SMOLLM3} now answers")


async def test_a_cache_that_remembers_qwen3_keeps_it(start, hub, tmp_path):
    working = await Weights(tmp_path / "other", silent).chosen(str(tmp_path / "chat"))
    hub.files[f"{QWEN3}/Qwen3-4B-Q4_K_M.gguf"] = working.read_bytes()
    remember(tmp_path, QWEN3)
    assert await default_model(start, []) == QWEN3


async def test_with_no_model_and_no_hub_the_reason_is_given(start, hub):
    hub.down = True
    with pytest.raises(Unavailable, match="HTTP 503"):
        await default_model(start, [])


async def test_the_chat_model_outlives_a_kill_and_leaves_when_idle(start, home, monkeypatch):
    monkeypatch.setattr("app.local.lease.IDLE_SECONDS", 0.1)
    async with start(model=SMOLLM2) as runtime:
        await runtime.chat_endpoint()
        await kill(*background(home).children())
        assert (await complete(await runtime.chat_endpoint(), "hi")).is_success
        servers = background(home).children()
        await kill(background(home))
        await ended(*servers)
        assert (await complete(await runtime.chat_endpoint(), "hi")).is_success
        daemon = background(home)
        (chat,) = daemon.children()
    await ended(chat, daemon)
