"""Which embedded chat model answers: the one that was set, or else the one that the prompts are tuned on."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from app.local.model_files.weights import Weights
from app.local.models import CHAT, QWEN3, SMOLLM2, SMOLLM3, LocalModel
from app.models.endpoint import Endpoint
from app.settings.runtime import RuntimeSettings
from plugins.base import Progress
from plugins.base.errors import Unavailable

CHOICE_FILE = "chat-model.txt"
"""Where an earlier release noted which of Qwen3 and SmolLM2 worked here."""


class ChatModel:
    def __init__(self, settings: RuntimeSettings, progress: Progress, notify: Callable[[str], None]) -> None:
        self._settings, self._notify = settings, notify
        self._weights = Weights(settings.cache, progress)
        self._choice = self._weights.folder / CHOICE_FILE
        self._model: LocalModel | None = None
        self._turn = asyncio.Lock()

    async def endpoint(self) -> Endpoint:
        async with self._turn:
            if self._model is None and (name := self._settings.model):
                self._model = self._local(name, self._weights.chosen)
            elif self._model is None:
                self._model = self._local(await self._default(), self._weights.from_hub)
        return await self._model.endpoint()

    def close(self) -> None:
        if self._model:
            self._model.close()

    def _local(self, name: str, find: Callable[[str], Awaitable[Path]]) -> LocalModel:
        return LocalModel(CHAT, name, partial(find, name), self._settings.home, self._settings.threads)

    async def _default(self) -> str:
        remembered, older = self._remembered(), self._weights.place(SMOLLM2)
        if remembered == QWEN3:
            return QWEN3
        if remembered != SMOLLM2 and not older.exists():
            return SMOLLM3
        self._local(SMOLLM3, self._weights.from_hub).require()
        try:
            await self._weights.from_hub(SMOLLM3)
        except Unavailable as error:
            self._notify(f"{SMOLLM3} cannot be downloaded now, so the weaker {SMOLLM2} answers. {error}")
            return SMOLLM2
        if remembered == SMOLLM2:
            self._choice.unlink(missing_ok=True)
            self._notify(f"{SMOLLM3} now answers in place of the weaker {SMOLLM2}. You can delete {older}.")
        return SMOLLM3

    def _remembered(self) -> str | None:
        with suppress(FileNotFoundError):
            return self._choice.read_text(errors="replace").strip()
        return None
