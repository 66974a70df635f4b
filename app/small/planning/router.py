"""Which of the team's example requests a text resembles, by meaning and by spelling. It needs no chat model."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plugins.text.words import words

# Chosen by leave-one-out accuracy on the shipped examples.
SHARPNESS = 2.5
SPELLING_WEIGHT = 0.7
RIDGE = 0.15

Vectors = NDArray[np.float32]


class Label(NamedTuple):
    kind: str
    """`specialist` or `workflow` for a request; `topic`; or `talk`, for the kinds of message in `examples.toml`."""
    name: str
    tool: str = ""

    @property
    def requests(self) -> bool:
        return self.kind in ("specialist", "workflow")


@dataclass(frozen=True)
class Scores:
    """Near 1 for a text like a label's examples, and near 0 for one unlike them."""

    of: Mapping[Label, float]

    @cached_property
    def ranked(self) -> list[Label]:
        return sorted(self.of, key=lambda label: -self.of[label])

    @cached_property
    def requests(self) -> list[Label]:
        return [label for label in self.ranked if label.requests]

    @property
    def strength(self) -> float:
        """How much it resembles any one request."""
        return self.of[self.requests[0]]

    def talk(self, *names: str) -> float:
        return sum(max(self.of.get(Label("talk", name), 0), 0) for name in names)


class Router:
    """Kernel ridge regression. Fitting takes under a second, so an edited team file needs no training step."""

    def __init__(self, examples: Sequence[tuple[Label, str]], vectors: Vectors) -> None:
        self._labels = list(dict.fromkeys(label for label, _ in examples))
        self._vectors = vectors
        features = [_features(text) for _, text in examples]
        counts = Counter(feature for found in features for feature in found)
        self._rarity = {feature: math.log(2 + len(examples) / (count + 1)) ** 0.5 for feature, count in counts.items()}
        self._unseen = math.log(2 + len(examples)) ** 0.5
        holders: dict[str, list[tuple[int, float]]] = {feature: [] for feature in counts}
        for row, found in enumerate(features):
            for feature, weight in self._weighted(found).items():
                holders[feature].append((row, weight))
        self._holders = {
            feature: (np.array([row for row, _ in rows]), np.array([weight for _, weight in rows], np.float32))
            for feature, rows in holders.items()
        }
        targets = np.eye(len(self._labels), dtype=np.float32)[[self._labels.index(label) for label, _ in examples]]
        self._centres = dict(zip(self._labels, targets.T @ vectors, strict=True))
        kernel = self._similarity(vectors, features) + RIDGE * np.eye(len(examples), dtype=np.float32)
        self._fit = np.linalg.solve(kernel, targets)

    def read(self, texts: Sequence[str], vectors: Vectors) -> list[Scores]:
        scores = self._similarity(vectors, [_features(text) for text in texts]) @ self._fit
        return [Scores(dict(zip(self._labels, row, strict=True))) for row in scores.tolist()]

    def likeness(self, one: Label, other: Label) -> float:
        first, second = self._centres[one], self._centres[other]
        return float(first @ second / np.linalg.norm(first) / np.linalg.norm(second))

    def _similarity(self, vectors: Vectors, features: Sequence[set[str]]) -> Vectors:
        similarity: Vectors = np.exp(SHARPNESS * (vectors @ self._vectors.T - 1))
        for row, found in zip(similarity, features, strict=True):
            for feature, weight in self._weighted(found).items():
                if feature in self._holders:
                    others, weights = self._holders[feature]
                    row[others] += SPELLING_WEIGHT * weight * weights
        return similarity

    def _weighted(self, features: set[str]) -> dict[str, float]:
        weights = {feature: self._rarity.get(feature, self._unseen) for feature in sorted(features)}
        length = math.hypot(*weights.values())
        return {feature: weight / length for feature, weight in weights.items()}


def _features(text: str) -> set[str]:
    """Word stems and their pairs. The opening pair tells an order from a question."""
    spoken = words(" ".join("address" if "@" in word else word for word in text.split()))
    stems = ["0" if word.isdigit() else word[:5] for word in spoken]
    return {*stems, *(f"{first} {second}" for first, second in pairwise(["^", *stems]))}
