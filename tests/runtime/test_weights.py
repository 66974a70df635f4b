import asyncio
import json
import random
import shutil
from types import SimpleNamespace

import pytest

from app.core.failures import DiskFull
from app.local.model_files.weights import PUBLISHED, Weights
from app.local.models import SMOLLM3
from plugins.base import silent
from plugins.base.errors import Misconfigured, Unavailable
from tests.runtime import checkpoints

NAME, FILE = "acme/Chat-GGUF", "acme/Chat-GGUF/Chat-Q4_K_M.gguf"
DATA = b"GGUF" + random.Random(0).randbytes(100_000)


@pytest.fixture
def weights(hub, tmp_path):
    hub.files[FILE] = DATA
    return Weights(tmp_path / "cache", silent)


async def test_a_model_is_downloaded_once_with_its_size_and_progress(hub, weights, tmp_path):
    seen = []
    watched = Weights(tmp_path / "cache", lambda *step: seen.append(step))
    (path,) = set(await asyncio.gather(*(watched.chosen(NAME) for _ in range(3))))
    hub.down = True
    assert (await weights.chosen(NAME)).read_bytes() == path.read_bytes() == DATA
    assert hub.transfers == [(FILE, 0)]
    assert (f"Downloading {NAME} (1 MB)", len(DATA), len(DATA)) in seen


@pytest.mark.parametrize("ranges", [True, False])
async def test_an_interrupted_download_is_not_used_and_resumes(hub, weights, ranges):
    hub.cuts, hub.ranges = 5, ranges
    with pytest.raises(Unavailable, match="Cannot download"):
        await weights.chosen(NAME)
    assert not weights.place(NAME).exists()
    assert (await weights.chosen(NAME)).read_bytes() == DATA
    assert (hub.transfers[-1][1] > len(DATA) / 2) is ranges


async def test_a_damaged_download_is_discarded(hub, weights):
    hub.damaged = True
    with pytest.raises(Unavailable, match="damaged"):
        await weights.chosen(NAME)
    hub.damaged = False
    assert (await weights.chosen(NAME)).read_bytes() == DATA


async def test_a_download_that_cannot_fit_does_not_begin(hub, weights, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10))
    with pytest.raises(DiskFull):
        await weights.chosen(NAME)
    assert hub.transfers == []


async def test_an_interrupted_conversion_is_redone_and_only_the_result_kept(hub, weights, tmp_path):
    hub.publish("acme/tiny", checkpoints.chat(tmp_path / "tiny"))

    def interrupt(label, done=0, total=None):
        if label.startswith("Converting") and done > 0.5:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        await Weights(tmp_path / "cache", interrupt).chosen("acme/tiny")
    assert not weights.place("acme/tiny").exists()
    path = await weights.chosen("acme/tiny")
    assert [kept for kept in weights.folder.rglob("*") if kept.suffix != ".lock"] == [path]
    assert len(hub.transfers) == 1


@pytest.mark.parametrize("served", [True, False])
async def test_the_publishers_file_is_taken_where_it_is_served(hub, weights, tmp_path, served):
    hub.publish(SMOLLM3, checkpoints.sharded_chat(tmp_path / "shards"))
    hub.files[PUBLISHED[SMOLLM3]] = DATA
    hub.closed = set() if served else {PUBLISHED[SMOLLM3].rpartition("/")[0]}
    converted = await weights.chosen(str(tmp_path / "shards"))
    assert (await weights.chosen(SMOLLM3)).read_bytes() == (DATA if served else converted.read_bytes())


@pytest.mark.parametrize("places", [{"a": "../x.safetensors"}, {"a": "absent.safetensors"}, {"a": 1}, {}, None])
async def test_a_bad_list_of_shards_is_refused(weights, tmp_path, places):
    folder = checkpoints.sharded_chat(tmp_path / "shards")
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))
    with pytest.raises(Misconfigured, match="CONSERJE_MODEL"):
        await weights.chosen(str(folder))


async def test_an_unknown_architecture_is_refused_before_its_weights_are_fetched(hub, weights, tmp_path):
    folder = checkpoints.chat(tmp_path / "other")
    (folder / "config.json").write_text('{"model_type": "mamba"}')
    hub.publish("acme/other", folder)
    with pytest.raises(Misconfigured, match="GGUF"):
        await weights.chosen("acme/other")
    assert hub.transfers == []


async def test_a_file_may_be_named_on_the_hub_or_on_disk(hub, weights, tmp_path):
    hub.files |= {"acme/x/big-Q8_0.gguf": b"GGUF8", "acme/Low-GGUF/low-q4_k_m.gguf": b"GGUF4"}
    assert (await weights.chosen("acme/x/big-Q8_0.gguf")).read_bytes() == b"GGUF8"
    assert (await weights.chosen("acme/Low-GGUF")).read_bytes() == b"GGUF4"
    (file := tmp_path / "my model.gguf").write_bytes(DATA)
    assert await weights.chosen(str(file)) == await weights.chosen(str(tmp_path)) == file
    file.write_text("<html>")
    with pytest.raises(Misconfigured, match="not a GGUF file"):
        await weights.chosen(str(file))


@pytest.mark.parametrize(
    "setting", ["gpt-4o", "/no/such.gguf", "models/typo.gguf", "../x", "a/b/../c.gguf", "a b/c", "x" * 300]
)
async def test_what_names_no_model_is_refused(weights, setting):
    with pytest.raises(Misconfigured, match="CONSERJE_MODEL"):
        await weights.chosen(setting)
