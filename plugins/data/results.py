"""What every result becomes: evidence, a count of rows, a figure."""

from decimal import Decimal
from typing import Any

from plugins.base import Caller, Evidence, Figure
from plugins.data.cells import Formats
from plugins.data.sql.database import Database, Result
from plugins.data.wording import row_count

SHOWN_ROWS = 20
CITED_ROWS = 100


def cite(caller: Caller, sql: str, result: Result, text: str, source: str | None = None) -> Evidence:
    return Evidence(
        kind="query",
        source=source or ", ".join(table.name for table in result.relations),
        text=text,
        sql=sql,
        columns=result.columns,
        rows=result.plain_rows(caller, CITED_ROWS),
        truncated=result.truncated or len(result.rows) > CITED_ROWS,
    )


async def counted(database: Database, caller: Caller, sql: str, result: Result, formats: Formats) -> str:
    total = await database.count(caller, sql) if result.truncated else len(result.rows)
    return row_count(min(len(result.rows), SHOWN_ROWS), total, len(result.rows), formats)


def figure(label: str, value: Any, unit: str = "") -> tuple[Figure, ...]:
    number = isinstance(value, int | float | Decimal) and not isinstance(value, bool) and Decimal(value).is_finite()
    return (Figure(label=label, value=Decimal(str(value)), unit=unit),) if number else ()
