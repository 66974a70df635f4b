"""What the embedded embedder and ranker share: a model on ONNX Runtime, in this process, a text at a time."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from plugins.base.errors import Unavailable

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

GRAPH, VOCABULARY, WORDS = "graph.onnx", "vocabulary.model", "words.npy"
MAX_CHARACTERS_PER_TOKEN = 16
_MARKS = ("<s>", "</s>", "<pad>", "<unk>", "<mask>")


class Model:
    def __init__(self, folder: Path) -> None:
        # Unless this is set before it is imported, ONNX Runtime reports its use to Microsoft.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import numpy as np
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # A text for each core is faster than all cores on one text, above all beside another busy process.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(folder / GRAPH, options, ["CPUExecutionProvider"])
        self._vocabulary = _vocabulary((folder / VOCABULARY).read_bytes())
        self._words = np.load(folder / WORDS, mmap_mode="r")

    def tokens(self, text: str, limit: int) -> list[int]:
        return list(self._vocabulary.encode(plain(text[: limit * MAX_CHARACTERS_PER_TOKEN]) or ".")[:limit])

    def run(self, *parts: list[int]) -> NDArray[np.float32]:
        """One text reads `<s> text </s>`, and a pair `<s> question </s></s> text </s>`."""
        start, end = self._vocabulary.bos_id(), self._vocabulary.eos_id()
        ids = [start, *[token for part in parts for token in (end, *part, end)][1:]]
        result: NDArray[np.float32] = self._session.run(None, {"words": self._words[ids][None].astype("f4")})[0][0]
        return result


class Encoder:
    """Nothing is fetched or loaded until the first text."""

    def __init__(self, locate: Callable[[], Awaitable[Path]], threads: int) -> None:
        self._locate, self._threads = locate, threads
        self._pool = ThreadPoolExecutor(threads, "encoder")
        self._model: Model | None = None
        self._loading = asyncio.Lock()

    async def each(
        self, texts: Sequence[str], work: Callable[[Model, str], NDArray[np.float32]]
    ) -> list[NDArray[np.float32]]:
        """No call queues more texts than there are threads, so a question never waits for a whole batch."""
        if not texts:
            return []
        model, turns = await self._loaded(), asyncio.Semaphore(self._threads)

        async def one(text: str) -> NDArray[np.float32]:
            async with turns:
                return await asyncio.get_running_loop().run_in_executor(self._pool, work, model, text)

        return await asyncio.gather(*map(one, texts))

    async def _loaded(self) -> Model:
        async with self._loading:
            if self._model is None:
                folder = await self._locate()
                try:
                    self._model = await asyncio.to_thread(Model, folder)
                except Exception as error:  # each of three libraries has errors of its own
                    cause = type(error).__name__
                    raise Unavailable(f"Cannot load {folder} ({cause}). It is made again once deleted.") from error
        return self._model

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)


@cache
def _vocabulary(model: bytes) -> Any:
    """The slowest part of loading, and the two encoders can share it."""
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_proto=model)


def plain(text: str) -> str:
    """Text that any server accepts, in which nothing reads as one of the model's own marks."""
    text = text.encode(errors="replace").decode().replace("\x00", " ")
    for mark in _MARKS:
        text = text.replace(mark, f"< {mark[1:]}")
    return text.strip()
