"""How long gaps and usage take to load from many stored runs: `python benchmarks/curation.py URL`. No model is used.

The database must be an empty one that can be thrown away.
"""

import argparse
import asyncio
import sys
import time
import zlib
from contextlib import AsyncExitStack
from pathlib import Path

import httpx
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from app.channels.web import application
from app.settings import Settings
from app.wiring import server as wiring
from app.wiring.installation import Installation
from app.wiring.resources import Resources, open_store

SUBJECTS = 1_000
# Over twelve weeks, from 2,000 people. A tenth go unanswered, a fifth have a card, and an answer is about 1.5 KB.
FILL = """
    INSERT INTO conserje.conversations (id, user_id, title, state)
    SELECT n, 'user-' || n % 2000, '', '{{}}' FROM generate_series(1, {runs}) n;
    INSERT INTO conserje.runs (id, conversation_id, user_id, question, tokens, rating, asked_at, answer)
    SELECT md5(n::text), n, 'user-' || n % 2000, 'A question', 2000, CASE WHEN n % 9 = 0 THEN 1 END,
        now() - interval '77 days' * n / {runs}, jsonb_build_object(
            'status', CASE WHEN n % 10 = 0 THEN 'not_found' ELSE 'answered' END, 'answer', repeat(md5(n::text), 45),
            'specialists', jsonb_build_array((ARRAY['documents', 'data', 'documents', 'actions', 'leave'])[1 + n % 5]),
            'usage', jsonb_build_object('seconds', n % 97 / 10.0, 'cost', 0.002))
    FROM generate_series(1, {runs}) n;
    INSERT INTO conserje.questions (run_id, text, unanswered)
    SELECT md5(n::text), 'Subject ' || floor({subjects} * random() ^ 3) || ', wording ' || n % 13, n % 10 = 0
    FROM generate_series(1, {runs}) n WHERE n % 5 IN (0, 2);
    INSERT INTO conserje.proposals (id, user_id, run_id, task_id, specialist, tool, version, arguments, origins,
        preview, editable, language, state, expires_at, created_at)
    SELECT id, user_id, id, 't1', 'actions', 'send_mail', '', '{{}}', '{{}}', '{{}}', '{{}}', 'en', 'done',
        asked_at, asked_at
    FROM conserje.runs WHERE specialists ? 'actions';
    ANALYZE"""


class Embedder:
    """Texts that begin alike get the same random direction."""

    name = "benchmark"

    async def embed(self, texts):
        seeds = (zlib.crc32(text.partition(",")[0].encode()) for text in texts)
        vectors = np.array([np.random.default_rng(seed).standard_normal(384) for seed in seeds], np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


async def measure(url, runs):
    async with open_store(url) as pool, AsyncExitStack() as stack:
        resources = Resources(settings=Settings(), database_url=url, pool=pool, embedder=Embedder(), stack=stack)
        server = await wiring.build(Installation(resources, runtime=None))
        await pool.execute(FILL.format(runs=runs, subjects=SUBJECTS))
        start = time.perf_counter()
        await server.gaps.catch_up()
        print(f"Grouping {runs // 10:,} questions, in the background: {time.perf_counter() - start:.1f} s")
        transport = httpx.ASGITransport(await application.build(server))
        operator = {"X-Conserje-User": wiring.SAMPLE_OPERATOR}
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost", headers=operator) as client:
            for path in ("/api/gaps", "/api/usage", "/api/usage?specialist=documents"):
                seconds = []
                for _ in range(3):
                    start = time.perf_counter()
                    (await client.get(path)).raise_for_status()
                    seconds.append(time.perf_counter() - start)
                print(f"{path}: {max(seconds):.2f} s, the slowest of three")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--runs", type=int, default=100_000)
    options = parser.parse_args()
    asyncio.run(measure(options.url, options.runs))
