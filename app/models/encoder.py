"""What the embedded embedder and ranker share: a server that may need starting again, and a limit on tokens."""

from __future__ import annotations

import unicodedata
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from app.models.endpoint import Endpoint
from plugins.base.errors import Unavailable

if TYPE_CHECKING:
    import httpx

REPLY_SECONDS = 600
MAX_CHARACTERS_PER_TOKEN = 16
_MARKS = ("<s>", "</s>", "<pad>", "<unk>", "<mask>")


class Encoder:
    def __init__(self, locate: Callable[[], Awaitable[Endpoint]]) -> None:
        self._locate = locate
        self._endpoint: Endpoint | None = None
        self._client: httpx.AsyncClient | None = None

    async def post(self, path: str, body: dict[str, Any]) -> Any:
        import httpx

        try:
            try:
                response = await self._send(path, body)
            except httpx.TransportError:
                self._endpoint = None
                response = await self._send(path, body)
            return response.raise_for_status().json()
        except httpx.HTTPError as error:
            cause = type(error).__name__
            raise Unavailable(f"An embedded model failed ({cause}). Run `conserje stop`, then try again.") from error

    async def _send(self, path: str, body: dict[str, Any]) -> httpx.Response:
        import httpx

        endpoint = self._endpoint = self._endpoint or await self._locate()
        # Plain HTTP on loopback: no proxy may see it, and no certificates need loading.
        self._client = self._client or httpx.AsyncClient(timeout=REPLY_SECONDS, trust_env=False, verify=False)
        url = endpoint.url.removesuffix("/v1") + path
        return await self._client.post(url, json=body, headers={"Authorization": f"Bearer {endpoint.key}"})

    async def count(self, text: str) -> int:
        return len((await self.post("/tokenize", {"content": text}))["tokens"])

    async def fit(self, text: str, tokens: int) -> str:
        """The start of the text that has at most so many tokens."""
        text = plain(text[: tokens * MAX_CHARACTERS_PER_TOKEN])
        # Each token but the first covers a character or more, so a short text needs no counting.
        while len(unicodedata.normalize("NFKC", text)) >= tokens and (count := await self.count(text)) > tokens:
            text = text[: len(text) * tokens // count]
        return text or "."

    async def close(self) -> None:
        if self._client:
            await self._client.aclose()


def plain(text: str) -> str:
    """Text that any server accepts, in which nothing reads as one of the model's own marks."""
    text = text.encode(errors="replace").decode().replace("\x00", " ")
    for mark in _MARKS:
        text = text.replace(mark, f"< {mark[1:]}")
    return text.strip()
