"""Embeddings of fixed texts, computed once per embedding model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from plugins.base import Embedder, Progress
from plugins.base.postgres import Pool

BATCH = 64


@dataclass(frozen=True)
class ExampleVectors:
    pool: Pool
    embedder: Embedder
    progress: Progress

    async def of(self, texts: Sequence[str]) -> NDArray[np.float32]:
        rows = await self.pool.fetch(
            "SELECT text, vector FROM conserje.example_vectors WHERE embedder = $1 AND text = ANY($2)",
            self.embedder.name,
            texts,
        )
        known = {row["text"]: row["vector"] for row in rows}
        missing = [text for text in dict.fromkeys(texts) if text not in known]
        for start in range(0, len(missing), BATCH):
            self.progress("Learning the team's example requests", start, len(missing))
            batch = missing[start : start + BATCH]
            vectors = [vector.astype("<f4").tobytes() for vector in await self.embedder.embed(batch)]
            await self.pool.executemany(
                "INSERT INTO conserje.example_vectors VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
                sorted((self.embedder.name, text, vector) for text, vector in zip(batch, vectors, strict=True)),
            )
            known |= zip(batch, vectors, strict=True)
        return np.stack([np.frombuffer(known[text], dtype="<f4") for text in texts])
