"""The team's own prompts. A specialist's is named in the team file."""

from functools import cache
from pathlib import Path

SHIPPED_TEAM = Path(__file__).parents[1] / "team"
"""The folder of the default team file, its prompts and its examples."""


@cache
def prompt(name: str) -> str:
    return (SHIPPED_TEAM / "prompts" / f"{name}.md").read_text(encoding="utf-8").strip()
