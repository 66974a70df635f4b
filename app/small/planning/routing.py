"""A team's examples, and what they say about one request."""

import asyncio
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from app.core.roster import ANY_TOOL, Roster, SpecialistConfig
from app.core.turn import TURN
from app.small.planning.router import Label, Router, Scores
from app.store.vectors import ExampleVectors
from plugins.text.words import FUNCTION_WORDS, words

_OWN_EXAMPLES = Path(__file__).with_name("examples.toml")
READ_CHARACTERS = 600
STEM = 5


@dataclass
class Routing:
    roster: Roster
    vectors: ExampleVectors
    requests: list[Label] = field(init=False)
    writes: frozenset[str] = field(init=False)
    _openers: frozenset[str] = field(init=False)
    _examples: list[tuple[Label, str]] = field(init=False)
    _router: Router | None = None
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    def __post_init__(self) -> None:
        self._examples = list(_examples(self.roster))
        self.requests = list(dict.fromkeys(label for label, _ in self._examples if label.requests))
        self.writes = frozenset(tool for config in self.roster.specialists.values() for tool in config.writes)
        first = (word for label, text in self._examples if label.tool in self.writes for word in words(text)[:1])
        self._openers = frozenset(word[:STEM] for word in first if word not in FUNCTION_WORDS)

    def opens_an_order(self, text: str) -> bool:
        """Whether it starts as some example of a write does."""
        return any(word[:STEM] in self._openers for word in words(text[:40])[:1])

    async def read(self, texts: Sequence[str]) -> list[Scores]:
        texts = [text[:READ_CHARACTERS] for text in texts]
        with TURN.get().budget.setting_up():
            router = await self.fitted()
        return router.read(texts, await self.vectors.embedder.embed(texts))

    def write_after(self, read: Label, reply: Scores) -> Label | None:
        """The write that follows a read: the one whose examples are most like the read's, and like the reply."""
        assert self._router
        writes = self.roster.specialists[read.name].writes
        own = [label for label in self.requests if label.name == read.name and label.tool in writes]
        likeness = self._router.likeness
        return max(own, key=lambda label: likeness(read, label) + reply.of[label] / 4, default=None)

    async def fitted(self) -> Router:
        async with self._lock:
            if self._router is None:
                self._router = Router(self._examples, await self.vectors.of([text for _, text in self._examples]))
        return self._router


def examples_of(config: SpecialistConfig) -> dict[str, tuple[str, ...]]:
    """A mounted team is known by its members' examples too."""
    found = dict(config.examples)
    for inner in config.team.specialists.values() if config.team else ():
        for tool, texts in examples_of(inner).items():
            found[tool] = found.get(tool, ()) + texts
    return found or {ANY_TOOL: (config.purpose,)}


def _examples(roster: Roster) -> Iterator[tuple[Label, str]]:
    for name, config in roster.specialists.items():
        for tool, texts in examples_of(config).items():
            # One that only reads chooses among its own tools.
            label = Label("specialist", name, "" if config.read_only or tool == ANY_TOOL else tool)
            yield from ((label, text) for text in texts)
    for name, workflow in roster.workflows.items():
        yield from ((Label("workflow", name), text) for text in workflow.examples)
    for name, topic in roster.sensitive.items():
        yield from ((Label("topic", name), text) for text in topic.examples)
    for name, texts in tomllib.loads(_OWN_EXAMPLES.read_text(encoding="utf-8")).items():
        yield from ((Label("talk", name), text) for text in texts)
