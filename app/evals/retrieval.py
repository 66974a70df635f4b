"""Retrieval, measured on a folder of documents and a file of questions."""

import json
import random
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel, ValidationError

from app.small.documents.candidates import Candidate, is_sure, ranked
from app.wiring.documents import library_apart
from app.wiring.resources import Resources
from plugins.base import Caller, new_id
from plugins.base.errors import InvalidInput
from plugins.documents.library import Library, Match
from plugins.files.encoding import decode

LANGUAGES = ("es", "en")
PAIRS = (("es", "es"), ("en", "en"), ("es", "en"))
READER = Caller(id="evaluation", email="evaluation@example.com", name="Evaluation", groups=frozenset())

Figures = dict[str, float]


class Page(BaseModel):
    doc: str
    page: int


class Case(BaseModel):
    """Either an article and the answers in it, or the pages that should be cited."""

    question: str
    id: str = ""
    doc: str = ""
    answers: list[str] = []
    citations: list[Page] = []

    def is_answered_by(self, source: str, text: str) -> bool:
        return Path(source).name == self.doc and any(answer in text for answer in self.answers)

    def pages_among(self, places: Sequence[tuple[str, int | None]]) -> list[bool]:
        found = {(Path(source).name, page) for source, page in places}
        return [(cited.doc, cited.page) in found for cited in self.citations]


async def evaluate(resources: Resources, folder: Path, limit: int | None, answers: int) -> dict[str, Figures]:
    """A folder with `es/` and `en/` is measured by its answers; one with `questions.jsonl`, by its pages."""
    if (folder / "questions.jsonl").exists():
        cases = _sample(read_cases(folder / "questions.jsonl"), limit)
        async with _scratch(resources, folder / "docs") as library:
            return {folder.resolve().name: await by_pages(library, cases)}
    sets = {language: _sample(read_cases(folder / language / "dev.jsonl"), limit) for language in LANGUAGES}
    results: dict[str, Figures] = {}
    for written in LANGUAGES:
        async with _scratch(resources, folder / written / "docs") as library:
            for asked in (asked for asked, target in PAIRS if target == written):
                cases = translated(sets[written], sets[asked])
                results[f"{asked} → {written}"] = figures = await recall(library, cases)
                if answers:
                    figures |= await quoting(library, _sample(cases, answers), folder / written / "docs")
    return results


def read_cases(path: Path) -> list[Case]:
    try:
        cases = [
            Case.model_validate(json.loads(line)) for line in decode(path.read_bytes()).split("\n") if line.strip()
        ]
    except (OSError, ValueError, ValidationError) as error:
        raise InvalidInput(f"{path} is not a file of questions. See docs/retrieval.md for the layout.") from error
    if not cases:
        raise InvalidInput(f"{path} holds no questions. Add some.")
    return cases


def translated(cases: Sequence[Case], wordings: Sequence[Case]) -> list[Case]:
    questions = {case.id: case.question for case in wordings if case.id}
    return [case.model_copy(update={"question": questions.get(case.id, case.question)}) for case in cases]


def _sample(cases: list[Case], count: int | None) -> list[Case]:
    return random.Random(0).sample(cases, count) if count and count < len(cases) else cases


@asynccontextmanager
async def _scratch(resources: Resources, folder: Path) -> AsyncIterator[Library]:
    library = await library_apart(resources, f"evaluation {new_id()}")
    try:
        for failure in (await library.ingest([folder])).failed:
            raise InvalidInput(f"{failure.source}: {failure.reason}")
        yield library
    finally:
        for document in await library.documents(None):
            await library.shelf.remove(document.key)


async def _searched(library: Library, cases: Sequence[Case], top: int) -> list[tuple[Case, list[Match]]]:
    results = []
    for done, case in enumerate(cases):
        library.progress("Searching", done, len(cases))
        results.append((case, await library.search(READER, case.question, top)))
    return results


async def recall(library: Library, cases: Sequence[Case]) -> Figures:
    searched = await _searched(library, cases, top=5)
    hits = [[case.is_answered_by(match.source, match.text) for match in matches] for case, matches in searched]
    return {"questions": len(cases)} | {f"recall@{k}": _percent([any(row[:k]) for row in hits]) for k in (1, 5)}


async def quoting(library: Library, cases: Sequence[Case], folder: Path) -> Figures:
    """Whether the first candidate holds the answer, and whether none is sure once the question's article is gone."""
    quoted, refused = [], []
    for done, case in enumerate(cases):
        library.progress("Answering", done, len(cases))
        quotes = [each.quote for each in (await _candidates(library, case))[:1]]
        quoted.append(any(case.is_answered_by(quote.stored.document.source, quote.text) for quote in quotes))
    for article in sorted({case.doc for case in cases}):
        await library.remove(article)
        for case in (case for case in cases if case.doc == article):
            refused.append(not (library.ranker and is_sure(await _candidates(library, case))))
        await library.ingest([folder])
    return {"answered": len(cases), "answer quoted": _percent(quoted), "unsure without it": _percent(refused)}


async def by_pages(library: Library, cases: Sequence[Case]) -> Figures:
    found, cited = [], []
    for case, matches in await _searched(library, cases, top=3):
        found.append(any(case.pages_among([(match.source, match.page) for match in matches])))
        quotes = [each.quote for each in (await _candidates(library, case))[:1]]
        pages = case.pages_among([(quote.stored.document.source, quote.stored.passage.page) for quote in quotes])
        cited.append(fmean(pages or [0]))
    return {"questions": len(cases), "page in top 3": _percent(found), "citation match": round(fmean(cited), 2)}


async def _candidates(library: Library, case: Case) -> list[Candidate]:
    return await ranked(await library.find(READER, case.question), library.ranker)


def _percent(outcomes: Sequence[bool]) -> float:
    return round(100 * fmean(outcomes), 1)
