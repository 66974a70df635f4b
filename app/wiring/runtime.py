"""The database and the models: those that the settings name, or else the embedded ones."""

import sys
from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import partial
from typing import Self

from app.local.chat import ChatModel
from app.local.database import LocalDatabase
from app.local.machine import usable_cores
from app.local.model_files.weights import Weights
from app.local.models import EMBEDDER, RANKER
from app.models.embeddings import LocalEmbedder, RemoteEmbedder
from app.models.encoder import Encoder
from app.models.endpoint import NO_KEY, Endpoint
from app.models.ranking import LocalRanker
from app.settings.runtime import RuntimeSettings
from plugins.base import Embedder, Progress, Ranker, silent
from plugins.base.errors import Misconfigured

UNNAMED_MODEL = "default"
"""A server with one model takes any name."""


def _to_stderr(text: str) -> None:
    print(text, file=sys.stderr)


class Runtime:
    """Nothing is installed, started or loaded until it is used. `notify` gets the rare line that must be read."""

    def __init__(
        self, settings: RuntimeSettings, progress: Progress = silent, notify: Callable[[str], None] = _to_stderr
    ) -> None:
        self._settings, self._progress = settings, progress
        self._stack = AsyncExitStack()
        self._database = LocalDatabase(settings.home, settings.cache, progress)
        self._stack.push_async_callback(self._database.close)
        self._chat = ChatModel(settings, progress, notify)
        self._stack.callback(self._chat.close)
        self.embedder = self._embedder()
        self.ranker: Ranker | None = None if settings.embedding_url else LocalRanker(self._encoder(RANKER))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    async def database_url(self) -> str:
        return self._settings.database_url or await self._database.url()

    async def chat_endpoint(self) -> Endpoint:
        """Call it again after a connection error: the embedded model comes back at another address."""
        if url := self._settings.model_url:
            return Endpoint(url, self._settings.model_key or NO_KEY, self._settings.model or UNNAMED_MODEL)
        return await self._chat.endpoint()

    def _embedder(self) -> Embedder:
        url, model = self._settings.embedding_url, self._settings.embedding_model
        if url:
            remote = RemoteEmbedder(url, model or UNNAMED_MODEL, self._settings.embedding_key)
            self._stack.push_async_callback(remote.close)
            return remote
        if model not in (None, EMBEDDER):
            raise Misconfigured(f"Only {EMBEDDER} is embedded. For {model!r}, set CONSERJE_EMBEDDING_URL too.")
        return LocalEmbedder(EMBEDDER, self._encoder(EMBEDDER))

    def _encoder(self, name: str) -> Encoder:
        folder = partial(Weights(self._settings.cache, self._progress).encoder, name)
        encoder = Encoder(folder, self._settings.threads or usable_cores())
        self._stack.callback(encoder.close)
        return encoder
