"""The embedded cross-encoder, which reads a question and a text together."""

from collections.abc import Sequence

from app.models.encoder import Encoder

PAIR_TOKENS = 504
"""The model's 512 positions, less its marks and a margin."""
QUESTION_TOKENS = 128
BATCH = 64


class LocalRanker:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    async def rank(self, question: str, texts: Sequence[str]) -> list[float]:
        if not texts:
            return []
        question = await self._encoder.fit(question, QUESTION_TOKENS)
        room = PAIR_TOKENS - await self._encoder.count(question)
        scores: list[float] = []
        for start in range(0, len(texts), BATCH):
            batch = [await self._encoder.fit(text, room) for text in texts[start : start + BATCH]]
            reply = await self._encoder.post("/v1/rerank", {"query": question, "documents": batch})
            scores += [row["relevance_score"] for row in sorted(reply["results"], key=lambda row: row["index"])]
        return scores
