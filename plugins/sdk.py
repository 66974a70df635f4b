"""What a company's own Python plugin may import. Unlike the other modules, these names stay from release to release."""

from dataclasses import dataclass

from plugins.base import Caller

__all__ = ["Caller", "Citation", "Refusal"]


@dataclass(frozen=True)
class Citation:
    """Return one, or a list of them, to have the answer quote and cite it."""

    source: str
    quote: str


class Refusal(Exception):
    """Raise it before anything has changed. The employee reads its message."""
