"""The protocols through which wiring hands a plugin what it needs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from plugins.base.records import Caller

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Known without loading the model. Vectors of different names must never be compared."""

    async def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One row of unit length per text."""


class Ranker(Protocol):
    async def rank(self, question: str, texts: Sequence[str]) -> list[float]:
        """How well each text answers the question, as a cross-encoder's logit."""


class Credentials(Protocol):
    async def token(self, caller: Caller, scopes: Sequence[str]) -> str:
        """A delegated access token for the caller. Raises `SignInRequired`."""


class Progress(Protocol):
    def __call__(self, label: str, done: float = 0, total: float | None = None) -> None:
        """Say what long work is under way and, if known, how far along it is."""


def silent(label: str, done: float = 0, total: float | None = None) -> None:
    """Progress that nobody watches."""
