"""Models deployed in Azure AI Foundry, reached with an Entra token that is renewed before it expires."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

from app.models.embeddings import RemoteEmbedder

if TYPE_CHECKING:
    import openai
    from azure.core.credentials_async import AsyncTokenCredential

SCOPE = "https://ai.azure.com/.default"
EMBEDDING_BATCH = 2048
RETRIES = 4
"""After a 429 or a server error, each with the wait that Foundry names. The run's limit on seconds still holds."""


@dataclass(frozen=True)
class Foundry:
    endpoint: str
    credential: AsyncTokenCredential

    @property
    def inference_url(self) -> str:
        """The account's route, not the project's: only it serves embeddings, and it needs a narrower role."""
        return urljoin(self.endpoint, "/openai/v1")

    async def chat_client(self, **options: Any) -> openai.AsyncOpenAI:
        from azure.ai.projects.aio import AIProjectClient

        async with AIProjectClient(self.endpoint, self.credential) as project:
            client: openai.AsyncOpenAI = project.get_openai_client(
                base_url=self.inference_url, api_key=self._token, max_retries=RETRIES, **options
            )
        return client

    def embedder(self, deployment: str) -> RemoteEmbedder:
        return RemoteEmbedder(self.inference_url, deployment, self._token, EMBEDDING_BATCH)

    @property
    def _token(self) -> Callable[[], Awaitable[str]]:
        return token_provider(self.credential, SCOPE)


def token_provider(credential: AsyncTokenCredential, scope: str) -> Callable[[], Awaitable[str]]:
    async def token() -> str:
        return (await credential.get_token(scope)).token

    return token
