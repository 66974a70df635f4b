"""The model's vote: the message as short requests that stand alone, each with one of a few tools."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from app.kernel.chat_service import ChatService
from app.small.lessons import lessons
from app.small.planning.router import Label, Scores
from app.small.planning.routing import Routing
from plugins.base import one_of
from plugins.text.phrases import LANGUAGE_NAMES, Language
from plugins.text.words import FUNCTION_WORDS, words

MAX_REQUESTS = 4
READ_CHARACTERS = 600
REPLY_TOKENS = 200

_REQUEST = {"type": "string", "minLength": 1, "maxLength": 300}


@dataclass(frozen=True)
class Restated:
    text: str
    label: Label
    scores: Scores

    def borrows(self, source: str, besides: str) -> bool:
        """Whether it has taken a name, a number or a subject from a text."""
        taken = _stems(self.text) & _stems(source) - _stems(besides)
        return any(len(stem) > 3 or stem.isdigit() for stem in taken)

    def invents(self, sources: str) -> bool:
        return any(stem.isdigit() for stem in _stems(self.text) - _stems(sources))


@dataclass(frozen=True)
class Restater:
    routing: Routing
    service: ChatService

    async def restate(self, text: str, among: Sequence[Label], language: Language) -> list[Restated]:
        names = {self._name(label): label for label in among}
        fields = {"request": _REQUEST, "tool": one_of(list(names))}
        entry = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
        reply = await self.service.ask(
            *self._lesson(language),
            text[:READ_CHARACTERS],
            {"type": "array", "items": entry, "minItems": 1, "maxItems": MAX_REQUESTS},
            REPLY_TOKENS,
            agent="supervisor",
            name="Restatement",
        )
        entries = [entry for entry in reply or () if words(entry["request"])]
        scores = await self.routing.read([entry["request"] for entry in entries]) if entries else []
        return [
            Restated(entry["request"], names[entry["tool"]], its) for entry, its in zip(entries, scores, strict=True)
        ]

    async def completed(self, text: str, earlier: str, label: Label, language: Language) -> Restated | None:
        """A follow-up with what it takes from the earlier request. The model's vote goes to that request's label."""
        lesson = lessons("following")[language]
        request = f"Earlier: {earlier[-READ_CHARACTERS // 2 :]}\nNew: {text[:READ_CHARACTERS]}"
        reply = await self.service.ask(
            lesson.instructions,
            lesson.replies,
            request,
            _REQUEST,
            REPLY_TOKENS // 2,
            agent="supervisor",
            name="FollowUp",
        )
        if not reply or not words(reply):
            return None
        [scores] = await self.routing.read([reply])
        return Restated(reply, label, scores)

    def purpose(self, label: Label, language: Language) -> str:
        roster = self.routing.roster
        if label.kind == "workflow":
            return roster.workflows[label.name].purpose
        if known := _worked()["purposes"].get(label.tool):
            return str(known[language])
        config = roster.specialists[label.name]
        offer = config.offers(language) if config.offers else config.purpose
        return offer[:1].upper() + offer[1:] + (f" ({label.tool.replace('_', ' ')})" if label.tool else "")

    def _name(self, label: Label) -> str:
        twins = sum(other.tool == label.tool for other in self.routing.requests)
        return label.tool if label.tool and twins == 1 else f"{label.name} {label.tool}".strip()

    def _lesson(self, language: Language) -> tuple[str, list[tuple[str, Any]]]:
        """The same for every message in a language, so that it is read once."""
        worked, configs = _worked(), self.routing.roster.specialists
        tools = (
            f"{self._name(label)}: "
            + (configs[label.name].purpose if label == Label("specialist", label.name) else self.purpose(label, "en"))
            for label in self.routing.requests
        )
        examples = [
            (message, [{"request": request, "tool": tool} for request, tool in tasks])
            for message, tasks in worked["examples"][language].items()
        ]
        # Lessons that began alike would overwrite each other in the model server's cache.
        return "\n".join([f"Language: {LANGUAGE_NAMES[language]}.", worked["instructions"], *tools]), examples


@cache
def _worked() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parents[1] / "worked" / "planning.toml").read_text(encoding="utf-8"))


def _stems(text: str) -> set[str]:
    return {word[:5] for word in words(text) if word not in FUNCTION_WORDS}
