"""Naming places in a file, briefly."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

MAX_NAMED = 12


def listed(names: Sequence[str]) -> str:
    more = len(names) - MAX_NAMED
    return ", ".join(names[:MAX_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def ranges(numbers: Iterable[int], name: Callable[[int], str] = str) -> str:
    """`2, 4-6`."""
    ordered = enumerate(sorted(set(numbers)))
    runs = [[number for _, number in run] for _, run in groupby(ordered, key=lambda each: each[1] - each[0])]
    return listed([f"{name(run[0])}-{name(run[-1])}" if run[1:] else name(run[0]) for run in runs])
