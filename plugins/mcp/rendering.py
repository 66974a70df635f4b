"""A server's result as text that a person can read, and several results side by side."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from babel.dates import format_date

from plugins.base import Evidence, Finding, Table
from plugins.mcp.client import Result
from plugins.mcp.parameters import Parameter, label
from plugins.text.phrases import Language, Phrase

MAX_TEXT = 4000
MAX_ROWS = 50
MAX_COLUMNS = 20
MAX_DEPTH = 5

EMPTY = Phrase("{title}: nothing found.", "{title}: sin resultados.")
COMPARED = Phrase("{title}, side by side:", "{title}, comparación:")
CUT = Phrase(" (only the first part)", " (solo la primera parte)")

_REFERENCE = re.compile(r"[\w.:/-]{1,64}")


def evidence(result: Result, title: str, source: str, language: Language) -> Evidence:
    records, text = _records(_data(result)), readable(result) or EMPTY(language, title=title)
    columns = tuple(dict.fromkeys(key for record in records for key in record))[:MAX_COLUMNS]
    return Evidence(
        kind="record",
        source=source,
        section=title,
        text=text if len(text) <= MAX_TEXT else text[:MAX_TEXT].rpartition(" ")[0] + " …",
        columns=tuple(map(label, columns)),
        rows=tuple(tuple(_inline(record.get(key))[:MAX_TEXT] for key in columns) for record in records[:MAX_ROWS]),
        truncated=len(text) > MAX_TEXT or len(records) > MAX_ROWS,
    )


def cited(result: Result) -> list[Evidence]:
    return [
        Evidence(kind="record", source=one.source, text=one.quote[:MAX_TEXT], truncated=len(one.quote) > MAX_TEXT)
        for one in result.citations[:MAX_ROWS]
    ]


def readable(result: Result) -> str:
    """The server's own sentences if it wrote any, and otherwise its data in lines."""
    if result.text.strip() and _parsed(result.text) is None:
        return result.text.strip()
    data = _data(result)
    return "\n".join(map(_inline, data)) if isinstance(data, list) else _inline(data)


def reference(result: Result) -> str | None:
    """What the server calls the thing that it made. It goes into memory, so never free text."""
    data = _data(result)
    fields = data.items() if isinstance(data, dict) else ()
    named = sorted(
        (key not in ("reference", "id"), n, str(value)) for n, (key, value) in enumerate(fields) if _names(key)
    )
    return next((value for *_, value in named if _REFERENCE.fullmatch(value)), None)


def finding(found: Evidence, language: Language) -> Finding:
    if len(found.rows) > 1:
        table = Table(columns=found.columns, rows=tuple(tuple(map(str, row)) for row in found.rows))
        statement = f"{found.section}{CUT(language) if found.truncated else ''}:"
        return Finding(statement=statement, status="verified", evidence=(found.id,), table=table)
    return Finding(statement=found.quote, status="verified", evidence=(found.id,), author="quote")


def comparison(found: Sequence[Evidence], headings: Sequence[str], language: Language) -> Finding:
    """One column for each call."""
    if all(len(one.rows) == 1 and one.columns == found[0].columns for one in found):
        rows = [(name, *(str(one.rows[0][n]) for one in found)) for n, name in enumerate(found[0].columns)]
    else:
        rows = [("", *(one.text for one in found))]
    return Finding(
        statement=COMPARED(language, title=found[0].section),
        status="verified",
        evidence=tuple(one.id for one in found),
        table=Table(columns=("", *headings), rows=tuple(rows)),
    )


def shown(value: Any, parameter: Parameter, language: Language) -> str:
    """An argument on a card, whole."""
    with suppress(ValueError, TypeError):
        if parameter.kind == "date":
            return format_date(date.fromisoformat(value), "full", locale=language)
        if parameter.kind == "moment":
            moment = datetime.fromisoformat(value)
            return f"{format_date(moment.date(), 'full', locale=language)}, {moment:%H:%M} ({moment.tzname()})"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _names(key: str) -> bool:
    return key == "reference" or label(key).split()[-1:] == ["id"]


def _parsed(text: str) -> Any:
    """A server may send a list as one JSON text for each item."""
    for candidate in (text, "[" + text.replace("}\n{", "},{") + "]"):
        with suppress(ValueError, RecursionError):
            return json.loads(candidate) if text.lstrip()[:1] in ("{", "[") else None
    return None


def _data(result: Result) -> Any:
    data = _parsed(result.text) if result.data is None else result.data
    if isinstance(data, dict) and len(data) == 1:
        ((key, only),) = data.items()
        return only if key == "result" or isinstance(only, list) else data
    return data


def _records(data: Any) -> list[dict[str, Any]]:
    items = data if isinstance(data, list) else [data]
    return items if all(isinstance(item, dict) for item in items) else []


def _inline(value: Any, depth: int = 0) -> str:
    if isinstance(value, dict | list) and depth > MAX_DEPTH:
        return "…"
    if isinstance(value, dict):
        text = "; ".join(f"{label(key)}: {_inline(item, depth + 1)}" for key, item in value.items() if item is not None)
        return f"({text})" if depth else text
    if isinstance(value, list):
        return ", ".join(_inline(item, depth + 1) for item in value)
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)
