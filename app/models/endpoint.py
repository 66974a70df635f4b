"""Where a model answers."""

from dataclasses import dataclass, field

NO_KEY = "none"
"""The OpenAI client insists on a key, and would otherwise send the one in OPENAI_API_KEY to any server."""


@dataclass(frozen=True)
class Endpoint:
    """An OpenAI-compatible API."""

    url: str
    key: str = field(repr=False)
    model: str
    embedded: bool = False
