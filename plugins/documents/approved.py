"""Answers that an operator has approved. Each is a document of one passage, titled with its question."""

import hashlib
from dataclasses import replace

from plugins.base import new_id
from plugins.documents.catalog import ANSWER_KEY, Document
from plugins.documents.formats import EDITION
from plugins.documents.passages import Passage
from plugins.documents.readers import Readers
from plugins.documents.search.scoring import Hit
from plugins.documents.shelf import Draft, Shelf
from plugins.language.detection import detect
from plugins.text.phrases import Phrase

RIVAL_SHARE = 0.85
LEAD = 0.001
SOURCE = Phrase("Approved answer: {question}", "Respuesta aprobada: {question}")


def source_of(question: str) -> str:
    return SOURCE(detect(question, "en"), question=question)


async def shelve(shelf: Shelf, id: str, question: str, answer: str, readers: Readers) -> None:
    """Its text is a single span, so that it is never quoted in part."""
    key, original = ANSWER_KEY + id, f"{question}\n\n{answer}\n".encode()
    old, digest = await shelf.current(key), hashlib.sha256(original).hexdigest()
    if old and (old.digest, old.readers) == (digest, readers):
        return
    document = Document(
        id=shelf.catalog.id_of(key),
        key=key,
        source=source_of(question),
        title=question,
        dated=None,
        readers=readers,
        version=new_id(),
        digest=digest,
        recipe=shelf.recipe,
        passages=1,
        edition=EDITION,
    )
    await shelf.put(Draft(document, original, [Passage(answer, ((0, len(answer)),))], old, ()))


def approved_first(hits: list[Hit]) -> list[Hit]:
    """One that fits about as well as the best passage goes before it. One that does not gains nothing."""
    for at, hit in enumerate(hits):
        if hit.score < RIVAL_SHARE * hits[0].score:
            break
        if hit.stored.document.approved:
            return [replace(hit, score=hits[0].score + LEAD), *hits[:at], *hits[at + 1 :]] if at else hits
    return hits
