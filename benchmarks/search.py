"""Search latency as the corpus grows, and the memory that ingest takes. No model is used.

    python benchmarks/search.py postgresql://.../scratch --passages 10000 100000
    python benchmarks/search.py postgresql://.../scratch --files 200 2000

The database must be one that can be thrown away. A run that is interrupted carries on where it stopped.
"""

import argparse
import asyncio
import sys
import tempfile
import time
import zlib
from pathlib import Path

import numpy as np
import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

from plugins.base import Caller
from plugins.base.postgres import open_pool
from plugins.documents.catalog import Catalog, Document, Stored
from plugins.documents.index.postgres import PostgresIndex
from plugins.documents.library import Library
from plugins.documents.passages import Passage
from plugins.documents.readers import PUBLIC
from plugins.documents.shelf import Shelf
from plugins.documents.sources.access import Access
from plugins.documents.sources.store import Store
from plugins.documents.terms import terms
from plugins.documents.vectors import pack, unit

SIZE = 384
PER_DOCUMENT = 100
SENTENCES = 6
WORDS = 11
VOCABULARY = 50_000
TOPICS = 2_000
SEARCHES = 200

_LIKELIHOODS = np.cumsum(1 / (np.arange(VOCABULARY) + 20))  # Zipf's law, less the stop words
_TOPICS = np.random.default_rng(0).standard_normal((TOPICS, SIZE), dtype=np.float32)


class Planted:
    """Returns the vector that the benchmark has planted for a question, or else a random one."""

    name = "synthetic"

    def __init__(self):
        self.vectors = {}

    async def embed(self, texts):
        return unit(np.array([self.vectors.get(text, self._random(text)) for text in texts]))

    def _random(self, text):
        return np.random.default_rng(zlib.crc32(text.encode())).standard_normal(SIZE, dtype=np.float32)


def passage(number):
    """Its sentences, and vectors that lie about a topic as real ones do."""
    chance = np.random.default_rng(number + 1)
    ranks = np.searchsorted(_LIKELIHOODS, chance.random((SENTENCES, WORDS)) * _LIKELIHOODS[-1])
    noise = chance.standard_normal((SENTENCES + 3, SIZE), dtype=np.float32)
    vectors = unit(_TOPICS[chance.integers(TOPICS)] + 0.7 * noise[0] + noise[1:])
    return [" ".join(f"word{rank}" for rank in row) + "." for row in ranks], vectors


def stored(document, at, number):
    sentences, vectors = passage(number)
    ends = np.cumsum([len(sentence) + 1 for sentence in sentences]).tolist()
    spans = tuple((end - 1 - len(sentence), end - 1) for end, sentence in zip(ends, sentences, strict=True))
    text = " ".join(sentences)
    return Stored(document, at, Passage(text, spans), terms(text), b"".join(pack(vectors)))


async def grow(library, pool, total):
    """The graph is built once at the end, which is quicker than keeping it up as ingest does."""
    shelf, present = library.shelf, len(await library.documents(None))
    if present < total // PER_DOCUMENT:
        await shelf.index.ensure_graph(SIZE)
        await pool.execute(f"DROP INDEX IF EXISTS documents.entries_graph_{SIZE}")
    for n in range(present, total // PER_DOCUMENT):
        readers = frozenset({"all", f"one{n % 100}", f"ten{n % 10}"})
        name, version = f"{n}.md", f"{n}v{time.time_ns()}"
        fields = (shelf.catalog.id_of(name), name, name, name, None, readers, version, "", shelf.recipe, PER_DOCUMENT)
        document = Document(*fields)
        passages = [stored(document, at, n * PER_DOCUMENT + at) for at in range(PER_DOCUMENT)]
        await shelf.store(document, b"", passages, replaces=False)
    await PostgresIndex(pool).ensure_graph(SIZE)
    await pool.execute("VACUUM ANALYZE")


async def measure(library, total, group, every):
    """Each question is a noisy copy of a sentence that the caller may read. Half of them share no word with it."""
    caller = Caller(id="b", email="b@example.com", name="B", groups=frozenset({group}))
    chance, seconds, found = np.random.default_rng(7), [], 0
    for turn in range(SEARCHES):
        number = chance.choice(range(0, total, every * PER_DOCUMENT)) + chance.integers(PER_DOCUMENT)
        sentences, vectors = passage(number)
        text = " ".join(sentences[0].split()[:6]) if turn % 2 else f"another language {turn}"
        library.shelf.embedder.vectors[text] = vectors[2] + unit(chance.standard_normal(SIZE, dtype=np.float32))
        start = time.perf_counter()
        matches = await library.search(caller, text)
        seconds.append(time.perf_counter() - start)
        found += bool(matches) and matches[0].text.startswith(sentences[0])
    median, p95 = np.percentile(seconds, [50, 95]) * 1000
    print(f"{total:>7} passages, {100 // every:>3}% readable: p50 {median:.0f} ms, p95 {p95:.0f} ms,", end=" ")
    print(f"best match first in {found / SEARCHES:.1%}", flush=True)


async def ingest(library, count):
    peak = 0

    def watch(*_):
        nonlocal peak
        peak = max(peak, psutil.Process().memory_info().rss)

    library.progress = watch
    with tempfile.TemporaryDirectory() as folder:
        for number in range(count):
            Path(folder, f"{number}.md").write_text("\n\n".join(" ".join(passage(number + n)[0]) for n in range(3)))
        summary = await library.ingest([Path(folder)])
    print(f"{summary.added:>7} files: peak {peak / 2**20:.0f} MB", flush=True)


async def main(options):
    tuned = f"{options.url}{'&' if '?' in options.url else '?'}maintenance_work_mem=400MB"
    pool = await open_pool(tuned, setting="the URL")
    shelf = Shelf(await Catalog.open(pool, "benchmark"), await PostgresIndex.open(pool), Planted())
    library = Library(shelf, Access(Store(pool), connect=None))  # it has no sources
    for total in options.passages:
        if len(await library.documents(None)) > total // PER_DOCUMENT:
            continue  # an earlier run has grown past this size
        await grow(library, pool, total)
        for group, every in (("all", 1), ("ten0", 10), ("one0", 100)):
            await measure(library, total, group, every)
    for count in options.files:
        apart = Shelf(await Catalog.open(pool, "files"), shelf.index, shelf.embedder)
        await ingest(Library(apart, library.access, default_readers=PUBLIC), count)
    await pool.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("url")
    parser.add_argument("--passages", type=int, nargs="*", default=[])
    parser.add_argument("--files", type=int, nargs="*", default=[])
    asyncio.run(main(parser.parse_args()))
