"""A question cut into words, and the words that a catalog, a calendar or plain grammar explains."""

import difflib
import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from itertools import takewhile
from pathlib import Path
from typing import Literal, NamedTuple

from plugins.data.catalog import Catalog
from plugins.data.request import GRAINS
from plugins.data.spelling import KEPT_PHRASES, stem
from plugins.language.periods import Calendar, Period
from plugins.language.periods.words import UNITS
from plugins.text.words import aligned

GAP = "…"
LONGEST_GAP = 8
LONGEST_PHRASE = 8
TYPO_LIKENESS = 0.86
TYPO_LETTERS = 6
_TOKEN = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|\d+(?:[.,]\d+)*(?![^\W_])|[^\W_]+|[,;:.?!¿¡%<>]")
_MARKS = ",;:.?!¿¡"


class Meaning(NamedTuple):
    kind: Literal["metric", "table", "dimension", "value", "relative", "cue"]
    name: str
    value: str = ""
    """A dimension's value, or the label of a relative that is a group."""


@dataclass(eq=False)
class Term:
    """A word or phrase of the question. One with no meaning and no period is unexplained."""

    text: str
    start: int
    end: int
    meanings: list[Meaning] = field(default_factory=list)
    period: Period | None = None
    opens_clause: bool = False
    opens_sentence: bool = False
    asks: bool = False
    """A question mark follows it."""

    @cached_property
    def folded(self) -> str:
        return aligned(self.text)

    @property
    def plural(self) -> bool:
        return self.folded.endswith("s")

    @property
    def known(self) -> bool:
        return bool(self.meanings or self.period)

    @property
    def substantive(self) -> bool:
        return bool(self.period) or any(meaning.kind != "cue" for meaning in self.meanings)

    def of(self, *kinds: str) -> list[Meaning]:
        return [meaning for meaning in self.meanings if meaning.kind in kinds]

    def cue(self, *names: str) -> str | None:
        return next((meaning.name for meaning in self.of("cue") if meaning.name in names), None)


@lru_cache(maxsize=KEPT_PHRASES)
def tokens(text: str) -> tuple[str, ...]:
    return tuple(token for token in _TOKEN.findall(aligned(unicodedata.normalize("NFC", text))) if token not in _MARKS)


@cache
def cues() -> dict[tuple[str, ...], list[Meaning]]:
    found = defaultdict(list)
    for name, phrases in tomllib.loads(Path(__file__).with_name("cues.toml").read_text(encoding="utf-8")).items():
        for phrase in phrases.split(","):
            found[tuple(phrase.split())].append(Meaning("cue", name))
    found[("%",)] = [Meaning("cue", "share")]
    return {**found, **{(sign,): [Meaning("cue", sign)] for sign in "<>"}}


class Lexicon:
    def __init__(self, catalog: Catalog, values: Mapping[str, Iterable[str]]) -> None:
        self._stemmed: dict[tuple[str, ...], list[Meaning]] = defaultdict(list)
        self._exact: dict[tuple[str, ...], list[Meaning]] = defaultdict(list)
        self._cased: dict[str, list[Meaning]] = defaultdict(list)
        self._gapped: list[tuple[str, str, Meaning]] = []
        for name, table in catalog.tables.items():
            self._add(Meaning("table", name), name, *table.words)
        for name, metric in catalog.metrics.items():
            self._add(Meaning("metric", name), metric.label.en, metric.label.es, *metric.words)
        for name, dimension in catalog.dimensions.items():
            self._add(Meaning("dimension", name), dimension.label.en, dimension.label.es, *dimension.words)
            for value in dict.fromkeys([*dimension.values, *values.get(name, ())]):
                self._add(Meaning("value", name, value), value, *dimension.values.get(value, ()))
            for relative in dimension.relative:
                for phrase in relative.words:
                    self._exact[tokens(phrase)].append(
                        Meaning("relative", name, relative.label.en if relative.label else "")
                    )

    def _add(self, meaning: Meaning, *phrases: str) -> None:
        for phrase in phrases:
            words = tokens(phrase.replace(GAP, " "))
            if GAP in phrase and words:
                self._gapped.append((stem(words[0]), stem(words[-1]), meaning))
            elif meaning.kind == "value" and (words in cues() or len("".join(words)) < 2 or phrase.isdigit()):
                # "US" is a country and "us" is not; a bare number is never taken for a value.
                self._cased[phrase] += [] if phrase.islower() or phrase.isdigit() else [meaning]
            elif meaning not in self._stemmed[tuple(map(stem, words))]:
                self._stemmed[tuple(map(stem, words))].append(meaning)

    def scan(self, text: str, calendar: Calendar) -> list[Term]:
        text = unicodedata.normalize("NFC", text)
        words = list(_words(text))
        phrases = list(self._phrases(words, text))
        # "Julio Pérez" is a person before it is a month.
        names = [term for term in phrases if term.of("value") and " " in term.text]
        periods = [Term(text[m.start : m.end], m.start, m.end, period=m.period) for m in calendar.find(text)]
        chosen = [term for term in periods if not any(_covers(name, term) for name in names)]
        for term in sorted(phrases, key=lambda term: (-len(tokens(term.text)), not term.substantive)):
            _place(term, chosen)
        for word in words:
            _place(Term(word.text, word.start, word.end, self._misspelt(word, chosen)), chosen)
        terms = sorted(chosen, key=lambda term: term.start)
        self._join_gapped(terms)
        for before, term in zip([None, *terms], terms, strict=False):
            between = text[before.end : term.start] if before else "."
            term.opens_sentence = any(mark in between for mark in ".?!¿¡\n")
            term.asks = text[term.end : term.end + 2].lstrip()[:1] == "?"
            if before and before.folded == "se":  # without its accent, "se llevó" looks like the first person
                term.meanings = [meaning for meaning in term.meanings if meaning.kind != "relative"]
            term.opens_clause = term.opens_sentence or any(mark in between for mark in _MARKS)
        return terms

    def _phrases(self, words: Sequence[Term], text: str) -> Iterator[Term]:
        folded = [word.folded for word in words]
        stems = [stem(word) for word in folded]
        for first, word in enumerate(words):
            for end in range(first + 1, min(first + LONGEST_PHRASE, len(words)) + 1):
                exact, written = tuple(folded[first:end]), text[word.start : words[end - 1].end]
                own = self._stemmed.get(tuple(stems[first:end]), []) + self._exact.get(exact, [])
                own += self._cased.get(written, []) if first else []
                acronym = written.isupper() and len(written) in (2, 3) and written != "OK" and not text.isupper()
                grammar = [] if any(m.kind == "value" for m in own) else cues().get(exact, [])
                grammar = [m for m in grammar if not (acronym and m.name == "filler")]  # "IT" is not "it"
                grammar += [Meaning("cue", g) for g in GRAINS if end == first + 1 and re.fullmatch(UNITS[g], exact[0])]
                if own or grammar:
                    yield Term(written, word.start, words[end - 1].end, own + grammar)

    def _misspelt(self, word: Term, chosen: Sequence[Term]) -> list[Meaning]:
        if len(word.text) < TYPO_LETTERS or any(_covers(term, word) for term in chosen):
            return []
        typed = stem(word.folded)
        # A slip drops, doubles or swaps a letter inside a word; a different beginning or length is another word.
        near = [
            key[0]
            for key in self._stemmed
            if len(key) == 1 and key[0][:2] == typed[:2] and abs(len(key[0]) - len(typed)) < 2
        ]
        close = difflib.get_close_matches(typed, near, 2, TYPO_LIKENESS)
        return [*self._stemmed[(close[0],)], Meaning("cue", "guess")] if len(close) == 1 else []

    def _join_gapped(self, terms: list[Term]) -> None:
        stems = [{stem(word) for word in tokens(term.text)} if not term.period else set() for term in terms]
        for opening, closing, meaning in self._gapped:
            for first in (index for index, words in enumerate(stems) if opening in words):
                reach = takewhile(
                    lambda index: not terms[index].cue("and", "difference"),
                    range(first + 1, min(first + LONGEST_GAP + 1, len(terms))),
                )
                if (last := next((index for index in reach if closing in stems[index]), None)) is not None:
                    for term in (terms[first], terms[last]):
                        term.meanings = [meaning, *term.of("relative")]


def _words(text: str) -> Iterator[Term]:
    for match in _TOKEN.finditer(aligned(text)):
        if match[0] not in _MARKS:
            yield Term(text[match.start() : match.end()], *match.span())


def _covers(outer: Term, inner: Term) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _place(term: Term, chosen: list[Term]) -> None:
    """Keep the term unless a longer one has its words. "My budget" says whose, and also which metric."""
    rivals = [other for other in chosen if other.start < term.end and term.start < other.end]
    if not rivals:
        chosen.append(term)
    elif rivals[0].of("relative") and _covers(rivals[0], term):
        rivals[0].meanings += term.of("metric")
