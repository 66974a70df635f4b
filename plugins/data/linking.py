"""The part of a schema that a question is about."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from plugins.base import Caller
from plugins.data.joins import Join, likely, path
from plugins.data.likeness import Likeness
from plugins.data.schema import Relation, Tables
from plugins.data.terms import cues, stem, tokens
from plugins.data.values import Values
from plugins.language.words import mentions

SHORTLIST = 20
SAME_WORD = 0.62
MAX_WORDS = 40
# How well a word points at a table.
_NAME, _VALUE, _COLUMN, _NAME_PART, _COMMENT = 3.0, 2.5, 2.0, 1.5, 0.6
_ABOUT_QUERIES = """return order ordered sort descending ascending include including along corresponding respective
respectively number name id ids how who whose whom where than but can could should each match matching filter always
using use case insensitive insensitively exact string wildcard column table join group calculate defined assume nombre
devuelve orden como"""
_QUERY_WORDS = frozenset(map(stem, _ABOUT_QUERIES.split()))

Place = tuple[str, str | None]
"""A table, and one of its columns or none."""


@dataclass
class Links:
    tables: list[Relation] = field(default_factory=list)
    """The most relevant first."""
    columns: set[Place] = field(default_factory=set)
    values: dict[Place, list[str]] = field(default_factory=dict)
    """The values of small categories."""
    joins: list[Join] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    unlinked: list[str] = field(default_factory=list)

    @property
    def coverage(self) -> float:
        return 1 - len(self.unlinked) / len(self.words) if self.words else 0


def name_words(name: str) -> tuple[str, ...]:
    return tokens(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))


def content_words(text: str) -> list[str]:
    words = (word for word in tokens(text) if len(word) > 1 and not word[0].isdigit())
    return list(dict.fromkeys(word for word in words if stem(word) not in _QUERY_WORDS))[: MAX_WORDS * 3]


def _alike(word: str, parts: Iterable[str]) -> float:
    """1 for the same word; less for the same root, or for a word glued into a longer name."""
    wanted, best = stem(word), 0.0
    for part in map(stem, parts):
        if part == wanted:
            return 1
        shared = len(next((wanted[:n] for n in range(len(wanted), 0, -1) if part.startswith(wanted[:n])), ""))
        if (len(wanted) >= 4 and wanted in part) or (shared >= 5 and shared >= min(len(wanted), len(part)) - 3):
            best = 0.8
    return best


def _matches(word: str, table: Relation) -> Iterator[tuple[Place, float]]:
    parts = name_words(table.key[1])
    synonyms = [tokens(phrase)[0] for phrase in table.entry.words if len(tokens(phrase)) == 1]
    yield (
        (table.name, None),
        max(_alike(word, parts) * (_NAME if len(parts) == 1 else _NAME_PART), _alike(word, synonyms) * _NAME),
    )
    yield (table.name, None), _COMMENT * (_alike(word, tokens(table.comment)) == 1)
    for column in table.columns.values():
        weight = _COMMENT if column.name in table.references else _COLUMN
        yield (table.name, column.name), weight * _alike(word, name_words(column.name))
        yield (table.name, column.name), _COMMENT * (_alike(word, tokens(column.comment)) == 1)


@dataclass
class Linker:
    source: Values
    likeness: Likeness

    async def link(
        self, question: str, caller: Caller, tables: Tables, most: int, known: Sequence[tuple[str, Place]] = ()
    ) -> Links:
        """`known` holds words that the catalog has already explained."""
        words = content_words(question)
        scores: dict[str, dict[Place, float]] = defaultdict(dict)
        for word in words:
            for place, score in (match for table in tables.values() for match in _matches(word, table)):
                if score > scores[word].get(place, 0) and (score >= _COLUMN or (word,) not in cues()):
                    scores[word][place] = score
        for phrase, place in known:
            for word in tokens(phrase):
                scores[word][place] = _NAME
        shortlist = await self._shortlist(question, tables, scores)
        links = Links(words=[word for word in words if (word,) not in cues() or scores[word]])
        for table in shortlist:
            for column, values in (await self.source.sample(caller, table)).items():
                links.values[table.name, column] = values
                for word in (w for value in values if _named(question, value) for w in tokens(value)):
                    scores[word][table.name, column] = _VALUE
        await self._by_meaning(
            [w for w in links.words if max(scores[w].values(), default=0) <= _COMMENT][:MAX_WORDS], shortlist, scores
        )
        links.unlinked = [word for word in links.words if not scores[word]]
        links.columns = {
            place
            for places in scores.values()
            for place, score in places.items()
            if score > _COMMENT or score == max(places.values())
        }
        return await self._choose(links, question, tables, scores, most)

    async def _shortlist(self, question: str, tables: Tables, scores: dict[str, dict[Place, float]]) -> list[Relation]:
        if len(tables) <= SHORTLIST:
            return list(tables.values())
        (near,) = await self.likeness.between([question], [" ".join(name_words(name)) for name in tables])
        worth = {name: _gain(name, scores, {}) + 3 * cosine for name, cosine in zip(tables, near, strict=True)}
        return sorted(tables.values(), key=lambda table: -worth[table.name])[:SHORTLIST]

    async def _by_meaning(
        self, words: list[str], tables: list[Relation], scores: dict[str, dict[Place, float]]
    ) -> None:
        places: dict[str, list[Place]] = defaultdict(list)
        for table in tables:
            places[" ".join(name_words(table.key[1]))].append((table.name, None))
            for column in (name for name in table.columns if not name.lower().endswith("id")):
                places[" ".join(name_words(column))].append((table.name, column))
        for word, cosines in zip(words, await self.likeness.between(words, list(places)), strict=True):
            for name, cosine in zip(places, cosines, strict=True):
                if cosine >= max(SAME_WORD, max(cosines) - 0.1):
                    scores[word] |= {place: cosine * (_COLUMN if place[1] else _NAME) for place in places[name]}

    async def _choose(
        self, links: Links, question: str, tables: Tables, scores: dict[str, dict[Place, float]], most: int
    ) -> Links:
        """Add the table that explains most of what is left, until nothing is gained, and then what joins them."""
        keys, chosen, covered = likely(tables), list[str](), dict[str, float]()
        while len(chosen) < most:
            routes = {
                name: path(keys, chosen, name) if chosen else [] for name in tables if _gain(name, scores, covered)
            }
            worth = {
                name: _gain(name, scores, covered) - 0.15 * (3 if route is None else len(route))
                for name, route in routes.items()
            }
            best = max(worth, key=lambda name: worth[name], default=None)
            if best is None or (chosen and worth[best] < _COMMENT):
                break
            chosen = list(
                dict.fromkeys(
                    [*chosen, *(name for join in routes[best] or () for name in (join.table, join.parent)), best]
                )
            )
            covered = {
                word: max((s for (t, _), s in places.items() if t in chosen), default=0)
                for word, places in scores.items()
            }
        links.tables = [tables[name] for name in chosen]
        links.joins = keys
        return links


def _named(question: str, value: str) -> bool:
    return len(value) > 2 and tokens(value) not in cues() and mentions(question, value)


def _gain(table: str, scores: dict[str, dict[Place, float]], covered: dict[str, float]) -> float:
    best = (
        (word, max((score for (name, _), score in places.items() if name == table), default=0))
        for word, places in scores.items()
    )
    return sum(max(score - covered.get(word, 0), 0) for word, score in best)
