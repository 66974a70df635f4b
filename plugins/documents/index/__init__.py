"""The seam between the library and a search engine. An index only nominates passages; the library scores them."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from plugins.documents.vectors import Vectors

CANDIDATES = 40
"""How many passages the words nominate, and how many the vector does."""

Place = tuple[str, int]
"""A document's version, and a passage's number in it."""


@dataclass(frozen=True)
class Audience:
    """Who may read, in which collection, under which embedding model. No entry or query exists without one."""

    collection: str
    model: str
    readers: frozenset[str]

    @property
    def tags(self) -> list[str]:
        """Hashes, so that no name needs escaping in a filter."""
        names = ("\0".join((self.collection, self.model, reader)) for reader in sorted(self.readers))
        return [hashlib.sha256(name.encode()).hexdigest()[:32] for name in names]


@dataclass(frozen=True)
class Entry:
    title: str
    text: str
    terms: Sequence[str]
    vector: Vectors


@dataclass(frozen=True)
class Query:
    audience: Audience
    text: str
    weights: Mapping[str, float]
    """The inverse document frequency of each term that some passage holds."""
    frequencies: Mapping[str, int]
    vector: Vectors


class Index(Protocol):
    @property
    def name(self) -> str:
        """Changes when the entries would be somewhere else."""

    async def add(self, version: str, audience: Audience, entries: Sequence[Entry]) -> None:
        """Store a version's passages, numbered from 0."""

    async def settle(self, version: str, count: int) -> None:
        """Wait until a search would find what was added."""

    async def remove(self, version: str, count: int) -> None:
        """Drop a version's entries, whether or not they are there."""

    async def candidates(self, query: Query) -> dict[Place, float | None]:
        """Passages that the audience may read, each with the engine's own verdict from 0 to 1, if it has one."""
