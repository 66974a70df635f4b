"""Nearness in meaning, across languages. Each text is embedded once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from plugins.base import Embedder

KEPT_TEXTS = 20_000


@dataclass
class Likeness:
    embedder: Embedder
    _vectors: dict[str, Any] = field(default_factory=dict)

    async def between(self, texts: Sequence[str], others: Sequence[str]) -> list[list[float]]:
        """For each text, its cosine with each of the others."""
        import numpy as np

        if not texts or not others:
            return [[] for _ in texts]
        vectors = {text: self._vectors.get(text) for text in (*texts, *others)}
        if missing := [text for text, vector in vectors.items() if vector is None]:
            vectors.update(zip(missing, await self.embedder.embed(missing), strict=True))
        self._vectors = vectors if len(self._vectors) > KEPT_TEXTS else self._vectors | vectors
        left, right = (np.array([vectors[text] for text in side]) for side in (texts, others))
        cosines: list[list[float]] = (left @ right.T).tolist()
        return cosines
