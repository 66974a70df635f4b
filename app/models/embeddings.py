"""Embedders: the embedded model, or any OpenAI-compatible endpoint."""

from __future__ import annotations

import asyncio
import base64
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from app import telemetry
from app.models.encoder import Encoder, plain
from app.models.endpoint import NO_KEY
from plugins.base.errors import Misconfigured, Unavailable

if TYPE_CHECKING:
    import numpy as np
    import openai
    from numpy.typing import NDArray

Key = str | Callable[[], Awaitable[str]]
"""A fixed key, or a provider that is asked for a token before each request."""
Vector = str | list[float]

LOCAL_TOKENS = 254
REMOTE_BYTES = 8000
"""A token is at least a byte, so this fits the usual limit of 8,191 tokens."""
QUESTION_SECONDS = 20
"""For each try at a request that is no longer than that. All the tries must end well before a run does."""
MIN_REMOTE_BYTES = 250
REMOTE_BATCH = 32
"""What any server takes."""
BATCH_BYTES = 64_000
"""About 16,000 tokens. One request must be a small part of a minute's quota."""
SPARE_SHARE = 0.5
"""Ingest leaves this much of the quota to questions."""
QUOTA_SECONDS = 10
REMOTE_SECONDS = 120
REMOTE_RETRIES = 4
WRONG_KEY = "The embedding endpoint refused the key. Check CONSERJE_EMBEDDING_KEY."
NO_ROLE = "Foundry refused the token for embeddings. Give the identity the role Cognitive Services OpenAI User."


class LocalEmbedder:
    def __init__(self, name: str, encoder: Encoder) -> None:
        self.name, self._encoder = name, encoder

    async def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        vectors = await self._encoder.each(texts, lambda model, text: model.run(model.tokens(text, LOCAL_TOKENS)))
        return _unit_rows(vectors)


class RemoteEmbedder:
    def __init__(self, url: str, model: str, key: Key | None = None, batch: int = REMOTE_BATCH) -> None:
        self.name, self.batch, self._url, self._key = model, batch, url, key or NO_KEY
        self._scarce_until = 0.0
        self._client: openai.AsyncOpenAI | None = None

    async def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        import openai

        vectors: list[Vector] = []
        try:
            for batch in self._batches(texts):
                if vectors:
                    await self.spare_quota()
                vectors += await self._fitting(batch, REMOTE_BYTES)
            return _unit_rows(vectors)
        except (openai.AuthenticationError, openai.PermissionDeniedError) as error:
            raise Misconfigured(NO_ROLE if callable(self._key) else WRONG_KEY) from error
        except openai.RateLimitError as error:
            raise Unavailable("The embedding model is throttled (HTTP 429). Try again, or raise its quota.") from error
        except (openai.OpenAIError, ValueError, LookupError, TypeError, AttributeError) as error:
            telemetry.event("outage", service="embeddings", code=Unavailable.code)
            raise Unavailable(
                f"The embedding endpoint {_trouble(error)}. Check CONSERJE_EMBEDDING_URL and CONSERJE_EMBEDDING_MODEL."
            ) from error

    async def spare_quota(self) -> None:
        """For bulk work: wait while the endpoint has lately said that its quota is running short."""
        while (seconds := self._scarce_until - time.monotonic()) > 0:  # noqa: ASYNC110
            await asyncio.sleep(seconds)

    async def _note_quota(self, response: Any) -> None:
        if throttled := response.status_code == 429:
            telemetry.event("throttled", service="embeddings")
        for kind in ("tokens", "requests"):
            left, limit = (response.headers.get(f"x-ratelimit-{part}-{kind}", "") for part in ("remaining", "limit"))
            if throttled or (left.isdecimal() and limit.isdecimal() and int(left) < SPARE_SHARE * int(limit)):
                self._scarce_until = time.monotonic() + QUOTA_SECONDS

    def _batches(self, texts: Sequence[str]) -> Iterator[Sequence[str]]:
        start = size = 0
        for at, text in enumerate(texts):
            own = min(len(text.encode(errors="replace")), REMOTE_BYTES)
            if at - start == self.batch or size + own > BATCH_BYTES:
                yield texts[start:at]
                start, size = at, 0
            size += own
        if texts:
            yield texts[start:]

    async def _fitting(self, texts: Sequence[str], size: int) -> list[Vector]:
        """No endpoint states its limit, so texts that it finds too long are halved until they fit."""
        import openai

        batch = [plain(text[:size]).encode()[:size].decode(errors="ignore") or "." for text in texts]
        try:
            return await self._request(batch)
        except openai.APIStatusError as error:
            longest = max(len(text.encode()) for text in batch)
            too_long = error.status_code == 413 or any(word in error.message for word in ("too l", "context", "tokens"))
            if not too_long or error.status_code == 429 or longest <= MIN_REMOTE_BYTES:
                raise
        if len(texts) > 1:
            return [vector for text in texts for vector in await self._fitting([text], size)]
        return await self._fitting(texts, longest // 2)

    async def _request(self, batch: list[str]) -> list[Vector]:
        import openai

        self._client = self._client or openai.AsyncOpenAI(
            base_url=self._url,
            api_key=self._key,
            timeout=REMOTE_SECONDS,
            max_retries=REMOTE_RETRIES,
            http_client=openai.DefaultAsyncHttpxClient(event_hooks={"response": [self._note_quota]}),
        )
        # As for chat, the typed `create` costs more CPU than the request does.
        body = {"model": self.name, "input": batch, "encoding_format": "base64"}
        seconds = QUESTION_SECONDS if len("".join(batch).encode()) <= REMOTE_BYTES else REMOTE_SECONDS
        reply: Any = await self._client.post("/embeddings", body=body, cast_to=object, options={"timeout": seconds})
        if len(reply["data"]) != len(batch):
            raise ValueError("one vector per text was expected")
        return _in_order(reply)

    async def close(self) -> None:
        if self._client:
            await self._client.close()


def _in_order(reply: Any) -> list[Vector]:
    return [row["embedding"] for row in sorted(reply["data"], key=lambda row: row.get("index") or 0)]


def _trouble(error: Exception) -> str:
    import openai

    if isinstance(error, openai.APIStatusError):
        return f"answered HTTP {error.status_code}"
    return "cannot be reached" if isinstance(error, openai.APIConnectionError) else "gave a reply that is not valid"


def _unit_rows(vectors: Sequence[Vector | NDArray[np.float32]]) -> NDArray[np.float32]:
    import numpy as np

    if not vectors:
        return np.empty((0, 0), dtype=np.float32)
    rows = [np.frombuffer(base64.b64decode(row), "<f4") if isinstance(row, str) else row for row in vectors]
    matrix = np.array(rows, dtype=np.float32)
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    if not (np.isfinite(lengths).all() and lengths.all()):
        raise ValueError("a vector has no direction")
    matrix /= lengths
    return matrix
