"""Audit records as lines in a terminal, or as a file."""

import csv
import json
import tempfile
from collections import deque
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any, TextIO

from plugins.base import State
from plugins.base.errors import InvalidInput

COLUMNS = (
    *("seq", "at", "event", "user", "email", "actor", "agent", "tool", "decision", "outcome"),
    *("run", "proposal", "trace", "seconds", "tokens", "cost", "details", "hash"),
)
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_DECIDED = {"executing": "approved", "rejected": "rejected", "done": "settled", "failed": "settled"}


async def latest(records: AsyncIterator[State], limit: int) -> tuple[list[State], int]:
    """The last few, and how many there were in all."""
    kept, total = deque[State](maxlen=limit), 0
    async for record in records:
        kept.append(record)
        total += 1
    return list(kept), total


async def save(records: AsyncIterator[State], path: Path) -> int:
    """Write the file whole or not at all, for its owner's eyes only."""
    kind = path.suffix.lower()
    if kind not in (".jsonl", ".csv") or not path.parent.is_dir() or path.is_dir():
        raise InvalidInput(f"Cannot export to {path}. Name a .jsonl or .csv file in a folder that exists.")
    count = 0
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".audit-") as folder:
        (draft := Path(folder, path.name)).touch(0o600)
        # Without the mark, Excel garbles accents.
        with draft.open("w", encoding="utf-8-sig" if kind == ".csv" else "utf-8", newline="") as file:  # noqa: ASYNC230
            write = _rows(file) if kind == ".csv" else lambda record: file.write(json.dumps(record) + "\n")
            async for record in records:
                write(record)
                count += 1
        draft.replace(path)
    return count


def _rows(file: TextIO) -> Callable[[State], object]:
    writer = csv.writer(file)
    writer.writerow(COLUMNS)

    def write(record: dict[str, Any]) -> None:
        values = record | {"email": (record["details"] or {}).get("email")}
        writer.writerow(_cell(values.get(column)) for column in COLUMNS)

    return write


def _cell(value: object) -> object:
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
    if not isinstance(value, str):
        return value
    return f"'{value}" if value.lstrip().startswith(_FORMULA_STARTS) or value[:1] in tuple("\t\r\n") else value


def describe(record: dict[str, Any]) -> str:
    details = record["details"] or {}
    who = details.get("email") or record["user"]
    words = (record["event"], *(record.get(name) for name in ("agent", "tool", "decision", "outcome")))
    ids = (f"{name} {record[name]}" for name in ("proposal", "run") if name in record)
    lines = [
        f"{record['seq']}  {record['at'][:19]}Z  {who}  {' '.join(filter(None, words))}  {', '.join(ids)}".rstrip()
    ]
    if "actor" in record:
        lines.append(f"    {_DECIDED.get(record['outcome'], 'edited')} by {who}{_shown(details)}")
    if receipt := details.get("receipt"):
        lines.append(f"    receipt: {_one_line(receipt['summary'])}")
    if problem := details.get("problem"):
        lines.append(f"    problem: {_one_line(problem)}")
    return "\n".join(lines)


def _shown(details: dict[str, Any]) -> str:
    if not (preview := details.get("preview")):
        return "; what they were shown has been erased"
    # A value's own lines are marked, so that none can pass for another field or record.
    fields = [f"{label}: " + "\n      | ".join(value.splitlines()) for label, value in preview["fields"]]
    warnings = [f"! {_one_line(text)}" for text in preview["warnings"]]
    return "\n      ".join([f", who was shown: {_one_line(preview['title'])}", *fields, *warnings])


def _one_line(text: str) -> str:
    return " ".join(text.split())
