"""A chat model for each role: embedded, on a URL, or in Foundry."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

import openai

from app import telemetry
from app.models.chat import ChatModel, Completion, Connection, Prices
from app.models.endpoint import Endpoint
from app.models.foundry import Foundry
from app.settings import Settings
from app.wiring import azure
from app.wiring.resources import Resources
from app.wiring.runtime import Runtime
from plugins.base.errors import Misconfigured

ROLES = ("supervisor", "specialist", "judge")
CONNECT_SECONDS = 5


@dataclass(frozen=True)
class Models:
    supervisor: ChatModel
    specialist: ChatModel
    judge: ChatModel


def build(resources: Resources, runtime: Runtime) -> Models:
    foundry = azure.foundry(resources.settings, resources.azure_credential)
    return for_roles(resources.settings, runtime, foundry, resources.stack)


def for_roles(settings: Settings, runtime: Runtime, foundry: Foundry | None, stack: AsyncExitStack) -> Models:
    """A URL wins over Foundry, which may then still serve embeddings."""
    foundry = None if settings.model_url else foundry
    clients, remote = _Clients(runtime, stack), bool(foundry or settings.model_url)
    profile = settings.profile or ("large" if remote else "small")
    # Most of Foundry's models reason, and the others accept the same parameters.
    effort = settings.reasoning_effort or ("default" if foundry else None)
    kind = _RecordedModel if settings.telemetry_content else ChatModel

    def model(role: str) -> ChatModel:
        name = model_name(settings, role)
        connect: Callable[[], Awaitable[Connection]] = partial(clients.compatible, name if remote else None)
        if foundry:
            if not name:
                raise Misconfigured("Foundry needs the name of a chat deployment. Set CONSERJE_MODEL.")
            connect = partial(clients.foundry, foundry, name)
        elif not remote and name != settings.model:
            raise Misconfigured(f"Only one model is embedded. Unset CONSERJE_{role.upper()}_MODEL, or set a URL.")
        price = settings.prices.get(name or "")
        return kind(connect, profile, effort, Prices(*price) if price else None)

    return Models(*map(model, ROLES))


def model_name(settings: Settings, role: str) -> str | None:
    name: str | None = getattr(settings, f"{role}_model") or settings.model
    return name


@dataclass
class _Clients:
    """One client for each endpoint, which the roles share."""

    runtime: Runtime
    stack: AsyncExitStack
    _open: dict[Endpoint | Foundry, openai.AsyncOpenAI] = field(default_factory=dict)
    _opening: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def compatible(self, name: str | None) -> Connection:
        endpoint = await self.runtime.chat_endpoint()
        if endpoint not in self._open:
            # A proxy must not see the embedded model's traffic.
            options = _options(trust_env=not endpoint.embedded)
            self._keep(endpoint, openai.AsyncOpenAI(base_url=endpoint.url, api_key=endpoint.key, **options))
        return Connection(self._open[endpoint], name or endpoint.model)

    async def foundry(self, foundry: Foundry, deployment: str) -> Connection:
        async with self._opening:
            if foundry not in self._open:
                self._keep(foundry, await foundry.chat_client(**_options(trust_env=True)))
        return Connection(self._open[foundry], deployment)

    def _keep(self, place: Endpoint | Foundry, client: openai.AsyncOpenAI) -> None:
        self._open[place] = client
        self.stack.push_async_callback(client.close)


def _options(*, trust_env: bool) -> dict[str, Any]:
    http = openai.DefaultAsyncHttpxClient(trust_env=trust_env, event_hooks={"response": [_note_throttling]})
    # `app.kernel.outages` bounds a call.
    return {"http_client": http, "timeout": openai.Timeout(None, connect=CONNECT_SECONDS)}


async def _note_throttling(response: Any) -> None:
    """The client waits and tries again, so only this shows that the quota is running short."""
    if response.status_code == 429:
        telemetry.event("throttled", service="model")


class _RecordedModel(ChatModel):
    async def complete(self, body: dict[str, Any], max_tokens: int) -> Completion:
        completion = await super().complete(body, max_tokens)
        telemetry.record_content(body["messages"], completion.text, [asdict(call) for call in completion.calls])
        return completion
