"""The embedded cross-encoder, which reads a question and a text together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from app.models.encoder import Encoder, Model

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

PAIR_TOKENS = 504
"""The model's 512 positions, less its marks and a margin."""
QUESTION_TOKENS = 128


class LocalRanker:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    async def rank(self, question: str, texts: Sequence[str]) -> list[float]:
        def logit(model: Model, text: str) -> NDArray[np.float32]:
            asked = model.tokens(question, QUESTION_TOKENS)
            return model.run(asked, model.tokens(text, PAIR_TOKENS - len(asked)))

        return [float(score) for (score,) in await self._encoder.each(texts, logit)]
