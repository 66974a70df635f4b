"""The values that a caller can see in a column, kept for a few minutes."""

import time
from dataclasses import dataclass, field

from plugins.base import Caller
from plugins.data.errors import BadQuery
from plugins.data.names import literal, quote
from plugins.data.sql.database import SCHEMA_SECONDS, Database, Limits, Row
from plugins.data.sql.schema import Relation
from plugins.data.sql.views import bind

DIMENSION_VALUES = 5000
DIMENSION_ROWS = 200_000
SAMPLE_VALUES = 60
SAMPLE_ROWS = 20_000
VALUE_CHARACTERS = 80
KEPT_QUERIES = 2000
_LIMITS = Limits(seconds=3, rows=DIMENSION_VALUES)


@dataclass
class Values:
    database: Database
    _kept: dict[tuple[object, ...], tuple[float, list[Row]]] = field(default_factory=dict)

    async def of_dimension(self, caller: Caller, table: Relation, column: str) -> list[str]:
        scan = f"SELECT {quote(column)}::text AS value FROM {table.sql} LIMIT {DIMENSION_ROWS}"
        sql = f"SELECT DISTINCT value FROM ({scan}) AS scan WHERE length(value) <= {VALUE_CHARACTERS} ORDER BY 1"
        return [value for (value,) in await self._rows(caller, table, sql)]

    async def sample(self, caller: Caller, table: Relation) -> dict[str, list[str]]:
        """For each text column with few values among the first rows, those values."""
        columns = [column.name for column in table.columns.values() if column.textual]
        if not columns:
            return {}
        scan = f"SELECT {', '.join(map(quote, columns))} FROM {table.sql} LIMIT {SAMPLE_ROWS}"
        selects = [
            f"(SELECT DISTINCT {literal(name)}, {quote(name)}::text FROM scan "
            f"WHERE length({quote(name)}::text) <= {VALUE_CHARACTERS} ORDER BY 2 LIMIT {SAMPLE_VALUES + 1})"
            for name in columns[:SAMPLE_VALUES]
        ]
        found: dict[str, list[str]] = {}
        for name, value in await self._rows(caller, table, f"WITH scan AS ({scan}) {' UNION ALL '.join(selects)}"):
            found.setdefault(name, []).append(value)
        return {name: values for name, values in found.items() if len(values) <= SAMPLE_VALUES}

    async def relative(self, caller: Caller, sql: str) -> list[str]:
        """The values that words such as "my department" have for this caller."""
        claims = {"email": literal(caller.email.lower()), "id": literal(caller.id)}
        result = await self.database.query(caller, bind(sql, claims))
        return [str(row[0]) for row in result.rows if row[0] is not None]

    async def _rows(self, caller: Caller, table: Relation, sql: str) -> list[Row]:
        key = (
            (sql, caller.id, caller.email, caller.groups)
            if table.partial_for(caller) or table.entry.restricted
            else (sql,)
        )
        until, rows = self._kept.pop(key, (0.0, []))
        if until <= time.monotonic():
            try:
                rows = (await self.database.query(caller, sql, _LIMITS)).rows
            except BadQuery:
                rows = []  # a slow or broken view must not stop questions about the others
            until = time.monotonic() + SCHEMA_SECONDS
        self._kept[key] = (until, rows)
        if len(self._kept) > KEPT_QUERIES:
            del self._kept[next(iter(self._kept))]
        return rows
