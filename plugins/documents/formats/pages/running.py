"""Headers, footers and page numbers, which come back on every page."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from plugins.documents.formats.pages.shapes import Run

EDGE_LINES = 3

_PAGE_NUMBER = re.compile(r"(?:p[aá]g(?:e|ina)?\.? ?)?[-– ]*(\d+)(?: ?(?:of|de|/) ?\d+)?[-– ]*", re.IGNORECASE)


def without_running_text(pages: list[list[Run]]) -> list[Run]:
    edges = [list(_edge(runs)) for runs in pages]
    counts = Counter(mark for runs in edges for mark in {mark for run in runs for mark in _marks(run)})
    often = max(2, 0.4 * len(pages))
    kept: list[Run] = []
    for runs, edge in zip(pages, edges, strict=True):
        running = [run for run in edge if any(counts[mark] >= often for mark in _marks(run))]
        others = [run for run in edge if run not in running]
        running += [run for run in others if _is_page_number(run, others)]
        kept += [run for run in runs if run not in running] or (runs if len(edge) == len(runs) else [])
    return kept


def _edge(runs: list[Run]) -> Iterator[Run]:
    """The few lines at the top and at the bottom that a gap sets apart from the rest of the page."""
    for sign in (1, -1):
        ordered = sorted(runs, key=lambda run: sign * run.top)
        apart = lines = 0
        for at, (run, following) in enumerate(pairwise(ordered), start=1):
            lines += not run.level_with(following)
            if lines > EDGE_LINES:
                break
            if abs(following.top - run.top) > 1.9 * min(run.height, following.height):
                apart = at
                break
        yield from ordered[:apart]


def _marks(run: Run) -> Iterator[tuple[int, str]]:
    """What stays the same from page to page: the height, and the text but for a number that counts the pages."""
    height = round(run.top / 4)
    yield height, run.text
    for number in re.finditer(r"\d{1,4}", run.text):
        yield height, f"{run.text[: number.start()]}<{int(number[0]) - run.page}>{run.text[number.end() :]}"


def _is_page_number(run: Run, others: list[Run]) -> bool:
    """A bare number beside other text may be a table's cell."""
    found = _PAGE_NUMBER.fullmatch(run.text)
    in_a_row = run.text.isdecimal() and any(other is not run and other.level_with(run) for other in others)
    return found is not None and found[1] == str(run.page) and not in_a_row
