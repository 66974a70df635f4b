"""The pieces of an Adaptive Card, in which text stays text."""

import json
import re
from collections.abc import Iterable
from typing import Any

Element = dict[str, Any]
Card = dict[str, Any]

CARD_TYPE = "application/vnd.microsoft.card.adaptive"
MAX_BYTES = 80_000
"""Teams refuses a message of about 100 KB, as UTF-16, and guarantees one of 80 KB."""

_INSIDE_BRACES = re.compile(r"(?<=\{)(?=\{)")


def card(body: Iterable[Element], actions: Iterable[Element] = ()) -> Card:
    return {
        "type": "AdaptiveCard",
        "version": "1.5",
        "msteams": {"width": "Full"},
        "body": list(body),
        "actions": list(actions),
    }


def text(value: str, *, spacing: str = "Small", **style: object) -> list[Element]:
    """One block for each line. A `TextBlock` would read Markdown; a `TextRun` does not."""
    return [
        {"type": "RichTextBlock", "spacing": "None" if number else spacing, "inlines": _runs(line, style)}
        for number, line in enumerate(value.splitlines() or [""])
    ]


def _runs(line: str, style: dict[str, object]) -> list[Element]:
    """Even a run expands `{{DATE(…)}}`, so none holds two opening braces."""
    return [{"type": "TextRun", "text": part, **style} for part in _INSIDE_BRACES.split(line.rstrip() or "\u00a0")]


def title(value: str) -> list[Element]:
    return text(value, size="Medium", weight="Bolder")


def aside(value: str, spacing: str = "Default") -> list[Element]:
    return text(value, spacing=spacing, size="Small", isSubtle=True)


def box(style: str, value: str) -> Element:
    return {"type": "Container", "style": style, "items": text(value)}


def button(label: str, verb: str, subject: str, **options: object) -> Element:
    """It carries an id and nothing else: whatever it stands for is read again from the database."""
    return {"type": "Action.Execute", "title": label, "verb": verb, "data": {"id": subject}, **options}


def link(label: str, url: str | None) -> list[Element]:
    return [{"type": "Action.OpenUrl", "title": label, "url": url}] if url else []


def clipped(value: str, limit: int) -> str:
    return value if len(value) <= limit else value[: limit - 1].rstrip() + "…"


def fits(value: object) -> bool:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode("utf-16-le", "replace")) <= MAX_BYTES
