"""The one scorer, whichever index nominated the passages.

Scores are added, not fused by rank: when a question shares no words with its answer, as across languages, the words
then count for little instead of for half.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from plugins.documents.catalog import ALL, Stored
from plugins.documents.terms import terms
from plugins.documents.vectors import SENTENCES, Vectors, centre

SATURATION = 0.9
LENGTH_EFFECT = 0.4
USUAL_TERMS = 70
CENTRE_SHARE = 0.4
WORDS_WEIGHT = 0.6
SENTENCE_WORDS_WEIGHT = 0.6


@dataclass(frozen=True)
class Question:
    text: str
    vector: Vectors
    weights: Mapping[str, float]
    """Each term's share of the question, by how rare it is. They add up to 1."""

    def coverage(self, found: Sequence[str]) -> float:
        return sum(self.weights.get(term, 0) for term in set(found))


@dataclass(frozen=True)
class Hit:
    stored: Stored
    score: float
    closeness: float
    """The cosine of its nearest sentence."""
    coverage: float


def rarity(term: str, frequencies: Mapping[str, int]) -> float:
    total, holding = frequencies.get(ALL, 0), frequencies.get(term, 0)
    return math.log(1 + (max(total - holding, 0) + 0.5) / (holding + 0.5))


def weigh(found: Sequence[str], frequencies: Mapping[str, int]) -> dict[str, float]:
    rarities = {term: rarity(term, frequencies) for term in found}
    total = sum(rarities.values())
    return {term: value / total for term, value in rarities.items()}


def score(question: Question, stored: Stored) -> Hit:
    closeness = float(np.max(stored.vectors[SENTENCES] @ question.vector))
    meaning = (1 - CENTRE_SHARE) * closeness + CENTRE_SHARE * float(centre(stored.vectors) @ question.vector)
    return Hit(
        stored, meaning + WORDS_WEIGHT * _bm25(question, stored.terms), closeness, question.coverage(stored.terms)
    )


def sentence_scores(question: Question, stored: Stored) -> list[float]:
    cosines = stored.vectors[SENTENCES] @ question.vector
    coverages = (question.coverage(terms(sentence)) for sentence in stored.passage.sentences)
    return [float(cosine) + SENTENCE_WORDS_WEIGHT * share for cosine, share in zip(cosines, coverages, strict=True)]


def _bm25(question: Question, found: Sequence[str]) -> float:
    """1 for a passage of the usual length that holds each term once."""
    counts = Counter(term for term in found if term in question.weights)
    damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * len(found) / USUAL_TERMS)
    return sum(question.weights[term] * count * (SATURATION + 1) / (count + damping) for term, count in counts.items())
