"""From a model's name or path to the files that run it, fetched and converted once per cache."""

import asyncio
import hashlib
import json
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from app.core.failures import DiskFull
from app.local.files import locked, replacing
from app.local.models import SMOLLM3
from app.local.processes import require
from app.models.encoder import GRAPH
from plugins.base import Progress
from plugins.base.errors import Misconfigured, Unavailable

if TYPE_CHECKING:
    from app.local.model_files.hub import HubFile, Repository

QUANTISATION = "Q4_K_M"
DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json")
TENSORS = "model.safetensors"
SHARDS = "model.safetensors.index.json"
PUBLISHED = {SMOLLM3: "ggml-org/SmolLM3-3B-GGUF/SmolLM3-Q4_K_M.gguf"}
"""Ready-made files, a third of the download, which are taken where the hub serves them."""
CONVERTED_SHARE = 0.35
"""No converted file is larger than this share of its safetensors."""
_PART = r"[A-Za-z0-9][\w.-]{0,95}"
_HUB_NAME = re.compile(rf"(?P<repository>{_PART}/{_PART})(/(?P<file>({_PART}/)?{_PART}\.gguf))?", re.ASCII)


class Weights:
    def __init__(self, cache: Path, progress: Progress) -> None:
        self.folder, self._progress = cache / "models", progress

    def place(self, name: str) -> Path:
        """Where a hub model is kept."""
        return self.folder / f"{name.replace('/', '--').removesuffix('.gguf')}.gguf"

    async def chosen(self, setting: str) -> Path:
        """The file for CONSERJE_MODEL: a GGUF file, a folder of safetensors or a hub name."""
        path = Path(os.path.realpath(os.path.expanduser(setting)))  # noqa: PTH111
        if os.path.isfile(path):  # noqa: PTH113  (pathlib raises on a name that is too long)
            return _checked(path)
        files = list(path.iterdir()) if os.path.isdir(path) else []  # noqa: PTH112
        if len(found := [file for file in files if file.suffix == ".gguf"]) == 1:
            return _checked(found[0])
        if path / TENSORS in files or path / SHARDS in files:
            return await self._from_folder(path)
        if not _HUB_NAME.fullmatch(setting) or (setting.endswith(".gguf") and setting.count("/") == 1):
            raise Misconfigured(
                f"{setting!r:.200} is no model. Set CONSERJE_MODEL to a GGUF file or a hub's owner/name."
            )
        return await self.from_hub(setting)

    async def from_hub(self, name: str) -> Path:
        if not (target := self.place(name)).exists():
            async with locked(target.with_suffix(".lock"), lambda: self._progress(f"Waiting for {name}")):
                if not target.exists():
                    await self._fetch(name, target)
        return target

    async def encoder(self, name: str) -> Path:
        """The folder from which ONNX Runtime runs a hub's embedder or ranker."""
        what, instead = "The embedded encoder", "CONSERJE_EMBEDDING_URL"
        require(what, instead, onnxruntime="onnxruntime", sentencepiece="sentencepiece")
        folder = self.place(name).with_suffix(".encoder")
        if not (folder / GRAPH).exists():
            require(what, instead, onnx="onnx", gguf="gguf", safetensors="safetensors")
            async with locked(folder.with_suffix(".lock"), lambda: self._progress(f"Waiting for {name}")):
                if not (folder / GRAPH).exists():
                    await self._make_encoder(name, folder)
        return folder

    async def _make_encoder(self, name: str, folder: Path) -> None:
        from app.local.model_files import encoder_checkpoint, encoder_graph
        from app.local.model_files.hub import open_repository

        earlier, downloads = self.place(name), folder.with_suffix(".download")
        if earlier.exists():
            self._progress(f"Converting {name}")
            try:
                checkpoint = await asyncio.to_thread(encoder_checkpoint.from_gguf, earlier)
            except (ValueError, LookupError) as error:
                raise Unavailable(f"{earlier} is damaged. It is fetched again once deleted.") from error
        else:
            async with open_repository(name, self._progress) as repository:
                await repository.download([await repository.find(file) for file in (*DESCRIPTIONS, TENSORS)], downloads)
            self._progress(f"Converting {name}")
            checkpoint = await asyncio.to_thread(encoder_checkpoint.from_safetensors, downloads)
        await asyncio.to_thread(encoder_graph.write, checkpoint, folder)
        shutil.rmtree(downloads, ignore_errors=True)

    async def _from_folder(self, folder: Path) -> Path:
        stamps = [part for file in _tensors(folder) for part in (file.stat().st_size, file.stat().st_mtime_ns)]
        version = hashlib.sha256(repr((folder, *stamps)).encode()).hexdigest()[:16]
        if not (target := self.place(f"folder/{version}")).exists():
            async with locked(target.with_suffix(".lock"), lambda: self._progress(f"Waiting for {folder.name}")):
                if not target.exists():
                    await self._convert(str(folder), folder, target)
        return target

    async def _fetch(self, name: str, target: Path) -> None:
        from app.local.model_files.hub import NotServed

        if name in PUBLISHED:
            with suppress(NotServed):
                return await self._download(PUBLISHED[name], target)
        return await self._download(name, target)

    async def _download(self, name: str, target: Path) -> None:
        from app.local.model_files.hub import open_repository

        parts = _HUB_NAME.fullmatch(name)
        assert parts
        downloads = target.with_suffix(".download")
        async with open_repository(parts["repository"], self._progress) as repository:
            if parts["file"] or name.lower().endswith("-gguf"):
                file = await _published(repository, parts["file"])
                await repository.download([file], downloads)
                (downloads / Path(file.name).name).replace(target)
            else:
                await _download_checkpoint(repository, downloads)
                await self._convert(name, downloads, target)
        shutil.rmtree(downloads)

    async def _convert(self, name: str, folder: Path, target: Path) -> None:
        _require_converter()
        from app.local.model_files.conversion import convert, family_of

        family = await asyncio.to_thread(family_of, folder, name)
        tensors = _tensors(folder)
        if shutil.disk_usage(self.folder).free < sum(file.stat().st_size for file in tensors) * CONVERTED_SHARE:
            raise DiskFull(f"The disk is too full to convert {name}. Free some space, or move CONSERJE_CACHE.")
        with replacing(target) as draft:
            steps = convert(family, tensors, draft)
            while share := await asyncio.to_thread(next, steps, 0.0):
                self._progress(f"Converting {name}", share, 1)


def _require_converter() -> None:
    packages = {"gguf": "gguf", "safetensors": "safetensors", "ml_dtypes": "ml-dtypes"}
    require("Converting a model", "CONSERJE_MODEL_URL", **packages)


async def _download_checkpoint(repository: "Repository", folder: Path) -> None:
    _require_converter()
    from app.local.model_files.conversion import family_of
    from app.local.model_files.hub import NotServed

    await repository.download([await repository.find(name) for name in DESCRIPTIONS], folder, quietly=True)
    family = await asyncio.to_thread(family_of, folder, repository.name)
    await repository.download([await repository.find(name) for name in family.other_files], folder, quietly=True)
    try:
        tensors = [await repository.find(TENSORS)]
    except NotServed:
        await repository.download([await repository.find(SHARDS)], folder, quietly=True)
        tensors = [await repository.find(name) for name in _shard_names(folder)]
    await repository.download(tensors, folder)


def _tensors(folder: Path) -> list[Path]:
    files = [folder / name for name in ([TENSORS] if (folder / TENSORS).exists() else _shard_names(folder))]
    if missing := [file for file in files if not file.is_file()]:
        raise Misconfigured(f"{missing[0]} is missing. Download the whole model, or change CONSERJE_MODEL.")
    return files


def _shard_names(folder: Path) -> list[str]:
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        names = sorted(set(json.loads((folder / SHARDS).read_bytes())["weight_map"].values()))
        if names and all(re.fullmatch(rf"{_PART}\.safetensors", name) for name in names):
            return names
    raise Misconfigured(f"{folder / SHARDS} does not list the model's files. Check CONSERJE_MODEL.")


async def _published(repository: "Repository", file: str | None) -> "HubFile":
    """The named file, or else the usual quantisation under either of its usual names."""
    from app.local.model_files.hub import NotServed

    usual = f"{repository.name.partition('/')[2][: -len('-gguf')]}-{QUANTISATION}.gguf"
    try:
        return await repository.find(file or usual)
    except NotServed as refusal:
        if file or refusal.status != 404:
            raise
    return await repository.find(usual.lower())


def _checked(path: Path) -> Path:
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise Misconfigured(f"{path} is not a GGUF file. Check CONSERJE_MODEL.")
    return path
