"""Telling a request for a document's main rules from a question about one of them."""

from app.small.lessons import lessons
from plugins.base import Embedder
from plugins.documents.finder import Found
from plugins.documents.library import Library
from plugins.documents.overview import named_document, overview
from plugins.documents.search.quotes import Quote
from plugins.documents.search.scoring import ASIDES
from plugins.documents.terms import terms
from plugins.documents.vectors import Vectors

MAX_OTHER_TERMS = 5
ALIKE = 0.7
"""The cosine to an example from which a wording counts as the same request."""
ALIKE_OF_A_DOCUMENT = 0.5
"""When it also speaks of a policy, a handbook or the like."""

_vectors: dict[str, Vectors] = {}


async def summary(library: Library, found: Found) -> list[Quote]:
    """The main rules of the document or section that the request names, if it asks for nothing narrower."""
    question, stored = found.question, named_document(found).stored
    title, heading = (set(terms(name)) - ASIDES for name in (stored.document.title, stored.passage.heading))
    named = question.matches(list(title)).keys() - ASIDES
    section = heading != title and heading <= question.weights.keys() and bool(heading) and len(heading) >= len(named)
    named = heading | named if section else named
    # The embedder hears the subject above all else, so the form of the request is compared without it.
    rest = " ".join(word for word in question.text.split() if (named | ASIDES).isdisjoint(terms(word)))
    if not named or len(terms(rest)) > MAX_OTHER_TERMS or not await _asks_for_one(library, rest, found):
        return []
    if section:
        return [Quote(stored, 0, len(stored.passage.spans) - 1)]
    return await overview(library.shelf.catalog, stored.document)


async def _asks_for_one(library: Library, rest: str, found: Found) -> bool:
    examples = lessons("documents")["summary"].plain
    wanted = [example.arguments["overview"] is True for example in examples]
    known = {term for example, yes in zip(examples, wanted, strict=True) if yes for term in terms(example.request)}
    said, of_a_document = set(terms(rest)), bool(ASIDES & found.question.weights.keys())
    if said <= known and (said or of_a_document):
        return True
    if library.ranker is None or not said:
        return False  # another embedder's cosines have no known scale
    [vector] = await library.shelf.embedder.embed([rest])
    cosines = await _embedded(library.shelf.embedder, [example.request for example in examples]) @ vector
    return wanted[int(cosines.argmax())] and float(cosines.max()) >= (ALIKE_OF_A_DOCUMENT if of_a_document else ALIKE)


async def _embedded(embedder: Embedder, texts: list[str]) -> Vectors:
    if embedder.name not in _vectors:
        _vectors[embedder.name] = await embedder.embed(texts)
    return _vectors[embedder.name]
