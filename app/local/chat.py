"""Which embedded chat model answers: the one that was set, or else the best one that works here."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from app.failures import DiskFull
from app.local.files import locked, replacing
from app.local.models import CHAT, LocalModel
from app.local.weights import Weights
from app.models.endpoint import Endpoint
from app.settings.runtime import RuntimeSettings
from plugins.base import Progress
from plugins.base.errors import Unavailable

PREFERRED = "Qwen/Qwen3-4B-GGUF"
FALLBACK = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
CHOICE_FILE = "chat-model.txt"
CHECK_SECONDS = 180


class ChatModel:
    def __init__(self, settings: RuntimeSettings, progress: Progress, notify: Callable[[str], None]) -> None:
        self._settings, self._progress, self._notify = settings, progress, notify
        self._weights = Weights(settings.cache, progress)
        self._choice = self._weights.folder / CHOICE_FILE
        self._model: LocalModel | None = None
        self._turn = asyncio.Lock()

    async def endpoint(self) -> Endpoint:
        async with self._turn:
            if self._model is None and (name := self._settings.model):
                self._model = self._local(name, self._weights.chosen)
            elif self._model is None:
                self._model = self._local(self._remembered() or await self._choose(), self._weights.from_hub)
        return await self._model.endpoint()

    def close(self) -> None:
        if self._model:
            self._model.close()

    def _local(self, name: str, find: Callable[[str], Awaitable[Path]]) -> LocalModel:
        return LocalModel(CHAT, name, partial(find, name), self._settings.home, self._settings.threads)

    def _remembered(self) -> str | None:
        with suppress(FileNotFoundError):
            if (name := self._choice.read_text(errors="replace").strip()) in (PREFERRED, FALLBACK):
                return name
        return None

    async def _choose(self) -> str:
        async with locked(self._choice.with_suffix(".lock"), lambda: self._progress("Waiting for the chat model")):
            if name := self._remembered():
                return name
            try:
                fault = await self._fault_of_preferred()
            except Unavailable:
                # A network that is down says nothing about the model, so nothing is remembered.
                if not self._weights.place(FALLBACK).exists():
                    raise
                self._notify(f"{PREFERRED} cannot be downloaded now, so the weaker {FALLBACK} answers.")
                return FALLBACK
            return self._remember(fault)

    def _remember(self, fault: str | None) -> str:
        name = FALLBACK if fault else PREFERRED
        with replacing(self._choice) as draft:
            draft.write_text(f"{name}\n")
        if fault:
            self._notify(f"{PREFERRED} {fault}, so the weaker {name} answers. To try again, delete {self._choice}.")
        return name

    async def _fault_of_preferred(self) -> str | None:
        from app.local.hub import NotServed

        model = self._local(PREFERRED, self._weights.from_hub)
        model.require()
        try:
            await self._weights.from_hub(PREFERRED)
        except NotServed as refusal:
            return f"is not served here (HTTP {refusal.status})"
        self._progress(f"Checking {PREFERRED}")
        try:
            return None if await answers_sensibly(await model.endpoint()) else "failed its self-check"
        except DiskFull:
            raise
        except Unavailable:
            return "does not load on this machine"
        finally:
            model.close()


async def answers_sensibly(endpoint: Endpoint) -> bool:
    """Whether the model reads Spanish and fills a schema straight away, without thinking aloud first."""
    import httpx

    cities = {"type": "string", "enum": ["Lima", "Madrid", "Oslo", "Quito"]}
    schema = {"type": "object", "properties": {"city": cities}, "required": ["city"], "additionalProperties": False}
    request = {
        "messages": [{"role": "user", "content": '¿Cuál es la capital de España? Responde en JSON: {"city": ...}'}],
        "response_format": {"type": "json_schema", "json_schema": {"name": "capital", "schema": schema}},
        "temperature": 0,
        "max_tokens": 32,
    }
    headers = {"Authorization": f"Bearer {endpoint.key}"}
    async with httpx.AsyncClient(headers=headers, timeout=CHECK_SECONDS, trust_env=False) as client:
        with suppress(httpx.HTTPError, ValueError, LookupError, TypeError):
            reply = (await client.post(f"{endpoint.url}/chat/completions", json=request)).json()
            return bool(json.loads(reply["choices"][0]["message"]["content"]) == {"city": "Madrid"})
    return False
