"""Which of the team's example requests a text resembles, by meaning and by spelling. It needs no chat model."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plugins.language.words import words

# Chosen by leave-one-out accuracy on the shipped examples.
SHARPNESS = 2.5
SPELLING_WEIGHT = 0.3
RIDGE = 0.15
TOOL_MARGIN = 0.15
MAX_LIKELY = 3

_ADDRESS = re.compile(r"\S+@\S+")

Vectors = NDArray[np.float32]


class Label(NamedTuple):
    kind: str
    """`specialist`, `workflow`, `topic`, `reply` or `follow`."""
    name: str
    tool: str = ""


@dataclass(frozen=True)
class Reading:
    """Scores are near 1 for a text like the examples, and near 0 for one unlike them."""

    scores: Mapping[Label, float]

    @property
    def routes(self) -> list[tuple[Label, float]]:
        """Best first, with each specialist's tools added up."""
        totals: dict[Label, float] = defaultdict(float)
        for label, score in self.scores.items():
            totals[label._replace(tool="")] += score
        return sorted(totals.items(), key=lambda item: -item[1])

    @property
    def best(self) -> Label:
        return self.routes[0][0]

    @property
    def confidence(self) -> float:
        return self.routes[0][1]

    def ranked(self, kind: str) -> list[tuple[str, float]]:
        return [(label.name, score) for label, score in self.routes if label.kind == kind]

    def tools(self, specialist: str) -> tuple[str, ...]:
        own = {label.tool: score for label, score in self.scores.items() if label[:2] == ("specialist", specialist)}
        floor = max(own.values(), default=0) - TOOL_MARGIN
        return tuple(tool for tool in sorted(own, key=lambda tool: -own[tool]) if own[tool] >= floor)[:MAX_LIKELY]


class Router:
    """Kernel ridge regression. Fitting takes milliseconds, so an edited team file needs no training step."""

    def __init__(self, examples: Sequence[tuple[Label, str]], vectors: Vectors) -> None:
        self._labels = list(dict.fromkeys(label for label, _ in examples))
        self._vectors = vectors
        features = [_features(text) for _, text in examples]
        self._columns = {feature: column for column, feature in enumerate(sorted(set().union(*features)))}
        self._spellings = self._spelt(features)
        targets = np.array([[label == other for other in self._labels] for label, _ in examples], dtype=np.float32)
        kernel = self._similarity(vectors, self._spellings) + RIDGE * np.eye(len(examples), dtype=np.float32)
        self._fit = np.linalg.solve(kernel, targets)

    def read(self, texts: Sequence[str], vectors: Vectors) -> list[Reading]:
        scores = self._similarity(vectors, self._spelt([_features(text) for text in texts])) @ self._fit
        return [Reading(dict(zip(self._labels, row, strict=True))) for row in scores.tolist()]

    def _similarity(self, vectors: Vectors, spellings: Vectors) -> Vectors:
        meaning = np.exp(SHARPNESS * (vectors @ self._vectors.T - 1))
        used = spellings.any(axis=0)
        return np.asarray(meaning + SPELLING_WEIGHT * (spellings[:, used] @ self._spellings[:, used].T), np.float32)

    def _spelt(self, features: Sequence[set[str]]) -> Vectors:
        matrix = np.zeros((len(features), len(self._columns)), dtype=np.float32)
        for row, found in enumerate(features):
            known = [self._columns[feature] for feature in found if feature in self._columns]
            matrix[row, known] = 1 / math.sqrt(len(found) or 1)
        return matrix


def _features(text: str) -> set[str]:
    """Word stems, and the opening word once more: it tells an order from a question."""
    stems = ["0" if word.isdigit() else word[:5] for word in words(_ADDRESS.sub("address", text))]
    return {*stems, *(f"^{stem}" for stem in stems[:1])}
