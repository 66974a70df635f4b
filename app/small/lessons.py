"""Worked examples for each tool: a few that the model is shown, and plain ones that need no model."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from plugins.base import Example, State
from plugins.text.words import FUNCTION_WORDS, words


@dataclass(frozen=True)
class Lesson:
    instructions: str = ""
    examples: tuple[Example, ...] = ()
    plain: tuple[Example, ...] = ()
    """Wordings with no name or date in them, each with its draft."""

    @property
    def replies(self) -> list[tuple[str, object]]:
        """For a lesson whose examples each have one `reply`."""
        return [(example.request, example.arguments["reply"]) for example in self.examples]

    def recognise(self, text: str, *, besides: Collection[str] = ()) -> State | None:
        """The emptiest draft whose plain wordings hold every word of the text, so that nothing in it goes unread."""
        drafts: list[State] = []
        for example in self.plain:
            if example.arguments not in drafts:
                drafts.append(example.arguments)
        said = set(words(text)) - FUNCTION_WORDS - set(besides)
        fitting = [draft for draft in drafts if said <= self._vocabulary(draft)]
        least = [draft for draft in fitting if len(draft) == min(map(len, fitting))]
        return least[0] if len(least) == 1 else None

    def _vocabulary(self, draft: State) -> set[str]:
        """A draft's wordings may also use the words of any draft that it extends."""
        within = (example for example in self.plain if all(draft.get(k) == v for k, v in example.arguments.items()))
        return {word for example in within for word in words(example.request)}


@cache
def lessons(name: str) -> Mapping[str, Lesson]:
    """`worked/NAME.toml` has a table for each lesson. An example is its `request` and the fields of its draft."""
    tables = tomllib.loads((Path(__file__).parent / "worked" / f"{name}.toml").read_text(encoding="utf-8"))

    def examples(tool: str, rows: list[State]) -> tuple[Example, ...]:
        return tuple(Example(str(row.pop("request")), tool, row) for row in rows)

    return {
        title: Lesson(
            table.get("instructions", "").strip(),
            *(examples(table.get("tool", title), table.get(key, [])) for key in ("examples", "plain")),
        )
        for title, table in tables.items()
    }
