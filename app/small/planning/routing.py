"""A team's examples, and what they say about one request."""

import asyncio
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from app.small.planning.router import Label, Reading, Router
from app.store.vectors import ExampleVectors
from app.team.roster import ANY_TOOL, Post, Roster
from app.team.turn import TURN

_OWN_EXAMPLES = Path(__file__).with_name("examples.toml")
READ_CHARACTERS = 600


@dataclass
class Routing:
    roster: Roster
    vectors: ExampleVectors
    _examples: list[tuple[Label, str]] = field(init=False)
    _router: Router | None = None
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    def __post_init__(self) -> None:
        self._examples = list(_examples(self.roster))

    async def read(self, texts: Sequence[str]) -> list[Reading]:
        texts = [text[:READ_CHARACTERS] for text in texts]
        with TURN.get().budget.setting_up():
            router = await self.fitted()
        return router.read(texts, await self.vectors.embedder.embed(texts))

    async def fitted(self) -> Router:
        async with self._lock:
            if self._router is None:
                self._router = Router(self._examples, await self.vectors.of([text for _, text in self._examples]))
        return self._router


def examples_of(post: Post) -> dict[str, tuple[str, ...]]:
    """A mounted team is known by its members' examples too."""
    found = dict(post.examples)
    for inner in post.team.specialists.values() if post.team else ():
        for tool, texts in examples_of(inner).items():
            found[tool] = found.get(tool, ()) + texts
    return found or {ANY_TOOL: (post.purpose,)}


def _examples(roster: Roster) -> Iterator[tuple[Label, str]]:
    for name, post in roster.specialists.items():
        for tool, texts in examples_of(post).items():
            yield from ((Label("specialist", name, tool), text) for text in texts)
    for name, workflow in roster.workflows.items():
        yield from ((Label("workflow", name), text) for text in workflow.examples)
    for name, topic in roster.sensitive.items():
        yield from ((Label("topic", name), text) for text in topic.examples)
    for name, texts in tomllib.loads(_OWN_EXAMPLES.read_text(encoding="utf-8")).items():
        yield from ((Label("talk", name), text) for text in texts)
