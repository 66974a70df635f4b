"""The part of a schema that a question is about."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product, takewhile

from app.small.data.terms import cues, tokens
from plugins.base import Caller
from plugins.data.likeness import Likeness
from plugins.data.spelling import name_words, stem
from plugins.data.sql.joins import Join, likely, path
from plugins.data.sql.schema import Relation, Tables
from plugins.data.sql.values import Values
from plugins.text.words import fold

SHORTLIST = 20
MAX_WORDS = 80
EMBEDDED_NAMES = 250
SAME_WORD, SAME_NAME = 0.72, 0.92
# How well a word points at a table, and what a join costs.
_NAME, _VALUE, _COLUMN, _NAME_PART, _HINT, _JOIN = 3.0, 2.5, 2.0, 1.5, 0.6, 0.15
_ABOUT_QUERIES = """return order ordered sort descending ascending include including along corresponding respective
respectively number name id ids how who whose whom where than but can could should each match matching filter always
using use case insensitive insensitively exact string wildcard column table join group calculate defined assume nombre
devuelve orden como many much fewer greater higher lower common frequently inclusive hundred thousand million ilike
kind cien mil millon"""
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
    named: dict[Place, list[str]] = field(default_factory=dict)
    """The values that the question names."""
    unlinked: list[str] = field(default_factory=list)


def _content_words(text: str) -> dict[str, str]:
    """Each word as it is compared, and as it was written."""
    written = (word for word in re.findall(r"[^\W_]+", text) if len(word) > 1 and not word[0].isdigit())
    pairs = ((fold(word), word) for word in written)
    return dict([pair for pair in pairs if stem(pair[0]) not in _QUERY_WORDS][:MAX_WORDS])


def _alike(word: str, parts: Iterable[str]) -> float:
    """1 for the same word; less for the same root or a word glued into a longer name."""
    wanted, best = stem(word), 0.0
    for part in map(stem, parts):
        if part == wanted:
            return 1
        root = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(wanted, part, strict=False))))
        if (len(wanted) >= 4 and wanted in part) or root >= max(5, min(len(wanted), len(part)) - 3):
            best = 0.8
    return best


def _matches(word: str, table: Relation) -> Iterator[tuple[Place, float]]:
    parts = name_words(table.key[1])
    yield (table.name, None), _alike(word, parts) * (_NAME if len(parts) == 1 else _NAME_PART)
    yield (table.name, None), _NAME * any((stem(word),) == tuple(map(stem, tokens(w))) for w in table.entry.words)
    yield (table.name, None), _HINT * (stem(word) in map(stem, tokens(table.comment)))
    for column in table.columns.values():
        key = column.name in table.references or column.name.lower().endswith("_id")
        yield (table.name, column.name), (_HINT if key else _COLUMN) * _alike(word, name_words(column.name))
        yield (table.name, column.name), _HINT * (stem(word) in map(stem, tokens(column.comment)))


class _Scores(defaultdict[str, dict[Place, float]]):
    """How well each word of a question points at each place."""

    def note(self, word: str, place: Place, score: float) -> None:
        if score > self[word].get(place, 0):
            self[word][place] = score

    def best(self, word: str, tables: Container[str] | None = None) -> float:
        return max((s for (table, _), s in self[word].items() if tables is None or table in tables), default=0)

    def gain(self, table: str, chosen: Container[str]) -> float:
        """What the table explains that those already chosen do not."""
        gains = (self.best(word, [table]) - self.best(word, chosen) for word in self)
        return sum(gain if gain > _HINT else gain / 4 for gain in gains if gain > 0)


@dataclass
class Linker:
    source: Values
    likeness: Likeness
    caller: Caller
    tables: Tables

    async def link(self, question: str, most: int, known: Sequence[tuple[str, Place]] = ()) -> Links:
        """`known` holds words that the catalog has already explained."""
        written, scores, links = _content_words(question), _Scores(dict), Links(joins=likely(self.tables))
        for word, table in product(written, self.tables.values()):
            for place, score in _matches(word, table):
                scores.note(word, place, score if score >= _COLUMN or (word,) not in cues() else 0)
        for phrase, place in known:
            for word in tokens(phrase):
                scores.note(word, place, _NAME)
        shortlist = await self._shortlist(question, scores)
        await self._by_value(question, shortlist, links, scores)
        words = {word: text for word, text in written.items() if (word,) not in cues() or scores[word]}
        await self._by_meaning({w: text for w, text in words.items() if scores.best(w) <= _HINT}, shortlist, scores)
        links.tables = self._cover(scores, links.joins, most)
        names = {word: text for word, text in words.items() if not scores[word] and text.istitle()}
        await self._by_translation(names, links, scores)
        links.unlinked = [word for word in words if not scores[word]]
        links.columns = {
            p for word in scores for p, score in scores[word].items() if score > _HINT or score == scores.best(word)
        }
        return links

    async def _shortlist(self, question: str, scores: _Scores) -> list[Relation]:
        if len(self.tables) <= SHORTLIST:
            return list(self.tables.values())
        (near,) = await self.likeness.between([question], [" ".join(name_words(name)) for name in self.tables])
        worth = {name: scores.gain(name, ()) + _NAME * cosine for name, cosine in zip(self.tables, near, strict=True)}
        return sorted(self.tables.values(), key=lambda table: -worth[table.name])[:SHORTLIST]

    async def _by_value(self, question: str, tables: list[Relation], links: Links, scores: _Scores) -> None:
        spoken = f" {' '.join(tokens(question))} "
        for table in tables:
            for column, values in (await self.source.sample(self.caller, table)).items():
                links.values[table.name, column] = values
                for value, words in ((value, tokens(value)) for value in values if len(value) > 2):
                    if words and words not in cues() and f" {' '.join(words)} " in spoken:
                        links.named.setdefault((table.name, column), []).append(value)
                        for word in words:
                            scores.note(word, (table.name, column), _VALUE)

    async def _by_meaning(self, words: dict[str, str], tables: list[Relation], scores: _Scores) -> None:
        places: dict[str, list[Place]] = defaultdict(list)
        for table in tables:
            places[" ".join(name_words(table.key[1]))].append((table.name, None))
            for column in (name for name in table.columns if not name.lower().endswith("id")):
                places[" ".join(name_words(column))].append((table.name, column))
        names = list(places)[:EMBEDDED_NAMES]
        for word, cosines in zip(words, await self.likeness.between(list(words.values()), names), strict=True):
            for name in (n for n, c in zip(names, cosines, strict=True) if c >= max(SAME_WORD, max(cosines) - 0.05)):
                for place in places[name]:
                    scores.note(word, place, max(cosines) * (_COLUMN if place[1] else _NAME))

    async def _by_translation(self, names: dict[str, str], links: Links, scores: _Scores) -> None:
        """Such as "Alemania" for a stored "Germany"."""
        chosen = {table.name for table in links.tables}
        stored = [(place, value) for place, values in links.values.items() if place[0] in chosen for value in values]
        stored = sorted((each for each in stored if each[1].istitle()), key=lambda each: len(links.values[each[0]]))
        stored = stored[:EMBEDDED_NAMES]
        likeness = await self.likeness.between(list(names.values()), [value for _, value in stored])
        for word, cosines in zip(names, likeness, strict=True):
            for place, value in (each for each, cosine in zip(stored, cosines, strict=True) if cosine >= SAME_NAME):
                links.named.setdefault(place, []).append(value)
                scores.note(word, place, _VALUE)

    def _cover(self, scores: _Scores, keys: list[Join], most: int) -> list[Relation]:
        """Add the table that explains most of what is left, with those that join it, while that is worth it."""
        chosen: list[str] = []
        while len(chosen) < most:
            gains = {name: gain for name in self.tables if (gain := scores.gain(name, chosen))}
            routes = {name: path(keys, chosen, name) if chosen else [] for name in gains}
            worth = {name: gains[name] - _JOIN * (3 if way is None else len(way)) for name, way in routes.items()}
            best = max(worth, key=lambda name: worth[name], default=None)
            if best is None or (chosen and worth[best] < _HINT):
                break
            bridges = (name for join in routes[best] or () for name in (join.table, join.parent))
            chosen = list(dict.fromkeys([*chosen, *bridges, best]))
        return [self.tables[name] for name in chosen]
