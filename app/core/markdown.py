"""Plain text into Markdown, where it stays plain text."""

import re

from plugins.base import Preview, Table

_SPECIAL = re.compile(r"[\\`*\[\]<|~]|(?<!\w)_|_(?!\w)|&(?=#?\w+;)|^[#>=]", re.MULTILINE)


def plain(text: str) -> str:
    return _SPECIAL.sub(lambda found: "\\" + found[0], "\n".join(line.strip() for line in text.strip().splitlines()))


def line(text: str, limit: int | None = None) -> str:
    text = " ".join(text.split())
    return plain(text if limit is None or len(text) <= limit else text[:limit].rstrip() + "…")


def lines(text: str) -> str:
    """Two trailing spaces keep each line break."""
    return plain(text).replace("\n", "  \n")


def quote(text: str, marks: str) -> str:
    return "\n".join(f"> {row}" for row in f"{lines(text)} {marks}".split("\n"))


def table(data: Table) -> str:
    rows = [data.columns, ("---",) * len(data.columns), *data.rows]
    return "\n".join("| " + " | ".join(map(line, row)) + " |" for row in rows)


def preview(shown: Preview) -> str:
    fields = [f"- **{line(label)}:** " + lines(value).replace("\n", "\n  ") for label, value in shown.fields]
    return "\n".join([f"**{line(shown.title)}**", "", *fields, *(f"- ⚠ {line(text)}" for text in shown.warnings)])
