"""The team's own prompts. A specialist's is named in the team file."""

from functools import cache
from pathlib import Path


@cache
def prompt(name: str) -> str:
    return Path(__file__).with_name(f"{name}.md").read_text(encoding="utf-8").strip()
