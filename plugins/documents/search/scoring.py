"""The one scorer, whichever index nominated the passages.

Scores are added, not fused by rank: when a question shares no words with its answer, as across languages, the words
then count for little instead of for half.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import PurePath

from plugins.documents.catalog import ALL, Stored
from plugins.documents.terms import terms
from plugins.documents.vectors import SENTENCES, Vectors, centre

SATURATION = 0.9
LENGTH_EFFECT = 0.4
USUAL_TERMS = 70
CENTRE_SHARE = 0.4
WORDS_WEIGHT = 0.7
SENTENCE_WORDS_WEIGHT = 0.6
PHRASE_BONUS = 0.3
NAME_BONUS = 0.3
FULL_NAME = 4
HEADING_BONUS = 0.1
SYNONYM_WORTH = 0.85
ASIDE_WORTH = 0.25
UNSEEN_PASSAGES = 20
"""Added to the corpus, or else in a tiny one every word that it holds would look common."""
ASIDES = frozenset(
    terms("policy política normativa normas reglas reglamento rules guidelines handbook manual documento")
    + terms("says dice according según")
)
"""They speak of the source and are seldom in the answer, so they weigh less."""


@dataclass(frozen=True)
class Question:
    text: str
    vector: Vectors
    weights: Mapping[str, float]
    """Each term's share of the question, by how rare it is. They add up to 1."""
    stand_ins: Mapping[str, Sequence[str]]
    """A synonym, and the question's terms that it may stand for."""

    @cached_property
    def phrase(self) -> list[str]:
        return terms(self.text)

    def matches(self, found: Sequence[str]) -> dict[str, tuple[int, float]]:
        """For each of its terms that is there: how often, and how much of its weight that earns."""
        matches = {term: (found.count(term), self.weights[term]) for term in self.weights.keys() & found}
        for synonym in self.stand_ins.keys() & found:
            for term in self.stand_ins[synonym]:
                count, weight = matches.get(term, (0, SYNONYM_WORTH * self.weights[term]))
                matches[term] = count + found.count(synonym), weight
        return matches

    def coverage(self, found: Sequence[str]) -> float:
        return math.fsum(weight for _, weight in self.matches(found).values())


@dataclass(frozen=True)
class Hit:
    stored: Stored
    score: float
    fit: float
    """The score of its text alone. Being in the right place does not make a passage an answer."""
    closeness: float
    """The cosine of its nearest sentence."""
    coverage: float
    verdict: float = 0
    """The engine's own, from 0 to 1, where it has a ranker."""


def rarity(alike: Iterable[str], frequencies: Mapping[str, int]) -> float:
    """The inverse document frequency of terms that count as one."""
    total = frequencies.get(ALL, 0)
    holding = min(total, sum(frequencies.get(term, 0) for term in alike))
    return math.log(1 + (total + UNSEEN_PASSAGES - holding + 0.5) / (holding + 0.5))


def question_from(
    text: str, vector: Vectors, asked: Mapping[str, frozenset[str]], frequencies: Mapping[str, int]
) -> Question:
    """`asked` holds each term's synonyms."""
    rarities = {term: rarity({term, *others}, frequencies) for term, others in asked.items()}
    rarities |= {term: ASIDE_WORTH * rarities[term] for term in ASIDES & asked.keys()}
    stand_ins: dict[str, list[str]] = {}
    for term, others in asked.items():
        for other in others - asked.keys():
            stand_ins.setdefault(other, []).append(term)
    total = sum(rarities.values())
    return Question(text, vector, {term: value / total for term, value in rarities.items()}, stand_ins)


def score(question: Question, stored: Stored) -> Hit:
    # An approved answer may be a bare "yes", so it is known by its question too.
    closeness = float((stored.vectors[slice(None) if stored.document.approved else SENTENCES] @ question.vector).max())
    meaning = (1 - CENTRE_SHARE) * closeness + CENTRE_SHARE * float(centre(stored.vectors) @ question.vector)
    wording = WORDS_WEIGHT * _bm25(question, stored.terms) + PHRASE_BONUS * _holds_phrase(question, stored.terms)
    fit = meaning + wording
    return Hit(stored, fit + _placement(question, stored), fit, closeness, question.coverage(stored.terms))


def sentence_scores(question: Question, stored: Stored) -> list[float]:
    cosines = stored.vectors[SENTENCES] @ question.vector
    coverages = (question.coverage(terms(sentence)) for sentence in stored.passage.sentences)
    return [float(cosine) + SENTENCE_WORDS_WEIGHT * share for cosine, share in zip(cosines, coverages, strict=True)]


def _bm25(question: Question, found: Sequence[str]) -> float:
    """1 for a passage of the usual length that holds each term once."""
    damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * len(found) / USUAL_TERMS)
    matches = question.matches(found).values()
    return math.fsum(weight * count * (SATURATION + 1) / (count + damping) for count, weight in matches)


def _placement(question: Question, stored: Stored) -> float:
    """A question may name the file or the heading. A name of one or two words is weak evidence of that."""
    name, heading = _naming(stored.document.source, stored.document.title, stored.passage.heading)
    named, headed = (len(own & question.weights.keys()) for own in (name, heading))
    return NAME_BONUS * named / max(len(name), FULL_NAME) + HEADING_BONUS * headed / max(len(heading), 1)


@lru_cache(maxsize=4096)
def _naming(source: str, title: str, heading: str) -> tuple[frozenset[str], frozenset[str]]:
    name = frozenset(terms(PurePath(source).stem))
    return name, frozenset(terms(heading)).difference(name, terms(title))


def _holds_phrase(question: Question, found: Sequence[str]) -> bool:
    """Whoever types a name or a quotation wants the passage that has it word for word."""
    return len(question.phrase) > 1 and f" {' '.join(question.phrase)} " in f" {' '.join(found)} "
