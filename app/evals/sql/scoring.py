"""Whether a query's rows are those of a gold query."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, time
from decimal import Decimal
from itertools import islice, product
from typing import Any

from plugins.data.sql.database import Row

PAIRINGS = 500


def same_rows(gold: Sequence[Row], given: Sequence[Row], *, ordered: bool = False) -> bool:
    """Each gold column must be among the given ones, under any name and in any place. More columns do no harm."""
    if len(gold) != len(given) or not gold:
        return len(gold) == len(given)
    wanted, found = ([tuple(map(_comparable, column)) for column in zip(*rows, strict=True)] for rows in (gold, given))
    matches = [[column for column in found if Counter(column) == Counter(each)] for each in wanted]
    rows = list(zip(*wanted, strict=True))
    pairings = (list(zip(*columns, strict=True)) for columns in islice(product(*matches), PAIRINGS))
    return any(pairing == rows if ordered else Counter(pairing) == Counter(rows) for pairing in pairings)


def _comparable(value: Any) -> object:
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        return round(float(value), 4)
    if isinstance(value, datetime):
        return value.date() if value.time() == time() else value.replace(tzinfo=None)
    return value if value is None or isinstance(value, str | bool | date) else str(value)
