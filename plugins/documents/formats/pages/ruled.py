"""Tables that are drawn with lines. pdfplumber finds the cells that the lines close."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

from pdfplumber.table import cells_to_tables, edges_to_intersections, intersections_to_cells, merge_edges

from plugins.documents.formats.pages.shapes import Box, Grid, Run, around, in_lines

SNAP = 3
MAX_CROSSINGS = 6_000
MAX_CELL_LINES = 25
"""A frame around a column of prose is no cell."""
MIN_OPEN_RULES = 4
GUTTER = 0.85

Cell = list[Run]


def grids(words: Sequence[Run], rules: Sequence[Box]) -> list[Grid]:
    across, down = _merged(rules)
    if len(across) < 2 or len(across) * max(len(down), 2) > MAX_CROSSINGS:
        return []
    added = [line for stack in _stacks(across, words) for line in _missing_lines(stack, down, words)]
    edges = [_edge(rule) for rule in (*across, *down, *added)]
    cells = intersections_to_cells(edges_to_intersections(merge_edges(edges, SNAP, SNAP, SNAP, SNAP), SNAP, SNAP))
    tables = ([Box(left, right, top, bottom) for left, top, right, bottom in table] for table in cells_to_tables(cells))
    return [grid for table in tables if (grid := _grid(table, words))]


def _edge(rule: Box) -> dict[str, float | str]:
    kind = "h" if rule.width > rule.height else "v"
    line = (
        rule._replace(top=rule.middle, bottom=rule.middle)
        if kind == "h"
        else rule._replace(left=rule.centre, right=rule.centre)
    )
    place = {"x0": line.left, "x1": line.right, "top": line.top, "bottom": line.bottom, "doctop": line.top}
    return {"orientation": kind, "width": line.width, "height": line.height, **place}


def _merged(rules: Sequence[Box]) -> tuple[list[Box], list[Box]]:
    """A border is often drawn cell by cell."""
    edges = [_edge(rule) for rule in rules]
    merged = [
        Box(each["x0"], each["x1"], each["top"], each["bottom"]) for each in merge_edges(edges, SNAP, SNAP, SNAP, SNAP)
    ]
    return [rule for rule in merged if rule.width > 4 * SNAP], [rule for rule in merged if rule.height > 2 * SNAP]


def _stacks(across: list[Box], words: Sequence[Run]) -> Iterator[list[Box]]:
    """Rules of one width, one under another, with no prose between them."""
    widths: list[list[Box]] = []
    for rule in sorted(across, key=lambda rule: rule.top):
        same = (each for each in widths if max(abs(each[0].left - rule.left), abs(each[0].right - rule.right)) < SNAP)
        if (group := next(same, None)) is None:
            widths.append([rule])
        else:
            group.append(rule)
    for group in widths:
        stack = group[:1]
        for upper, lower in pairwise(group):
            band = Box(-1e6, 1e6, upper.top, lower.top)
            inside = [
                word for word in words if band.holds(word.box) and word.right > upper.left and word.left < upper.right
            ]
            fits = all(upper.left - SNAP < word.left and word.right < upper.right + SNAP for word in inside)
            if fits and (len(in_lines(inside)) == 1 or _gutters(inside)):
                stack.append(lower)
            else:
                yield stack
                stack = [lower]
        yield stack


def _gutters(words: Sequence[Run]) -> list[float]:
    """Where a blank strip runs down through all these words."""
    found, reach = [], None
    for word in sorted(words, key=lambda word: word.left):
        if reach is not None and word.left - reach > GUTTER * word.height:
            found.append((word.left + reach) / 2)
        reach = word.right if reach is None else max(reach, word.right)
    return found


def _missing_lines(stack: list[Box], down: list[Box], words: Sequence[Run]) -> list[Box]:
    """Many tables have no outer border, or only lines between their rows."""
    area = around(stack)
    crossing = [rule for rule in down if min(rule.bottom, area.bottom) - max(rule.top, area.top) > SNAP]
    if inner := [rule for rule in crossing if area.left + SNAP < rule.left < area.right - SNAP]:
        if any(abs(rule.left - area.left) < SNAP for rule in crossing):
            return []
        area, columns = around([area, *inner]), []
    elif len(stack) >= MIN_OPEN_RULES and _gutters([word for word in words if area.holds(word.box)]):
        reach = max(lower.top - upper.top for upper, lower in pairwise(stack))
        area = _with_open_row(area, area._replace(top=area.top - reach, bottom=area.top), words)
        area = _with_open_row(area, area._replace(top=area.bottom, bottom=area.bottom + reach), words)
        columns = _gutters([word for word in words if area.holds(word.box)])
    else:
        return []
    sides = [Box(x, x, area.top, area.bottom) for x in (area.left, *columns, area.right)]
    return [*sides, *(Box(area.left, area.right, y, y) for y in (area.top, area.bottom))]


def _with_open_row(area: Box, band: Box, words: Sequence[Run]) -> Box:
    """The header often has no line over it, and the last row none under it. The band is where one could be."""
    body = [word for word in words if area.holds(word.box)]
    wider, row = area, list[Run]()
    for line in sorted(
        in_lines(word for word in words if band.holds(word.box)), key=lambda line: abs(line[0].top - area.middle)
    ):
        gap = max(line[0].top - wider.bottom, wider.top - line[0].bottom)
        if gap > (0.5 if row else 1.2) * line[0].height or len(_gutters([*body, *line])) != len(_gutters(body)):
            break
        row += line
        wider = area._replace(top=min(wider.top, line[0].top), bottom=max(wider.bottom, line[0].bottom))
    return wider if _gutters(row) else area


def _grid(cells: list[Box], words: Sequence[Run]) -> Grid | None:
    area = around(cells)
    inside = [word for word in words if area.holds(word.box)]
    xs = sorted({x for cell in cells for x in (cell.left, cell.right)})
    ys = sorted({y for cell in cells for y in (cell.top, cell.bottom)})
    owners = {
        (row, column): cell
        for cell in cells
        for row in _between(ys, cell.top, cell.bottom)
        for column in _between(xs, cell.left, cell.right)
    }
    held: dict[Box, Cell] = defaultdict(list)
    for word in inside:
        row, column = bisect(ys, word.box.middle) - 1, bisect(xs, word.box.centre) - 1
        held[owners.setdefault((row, column), Box(*xs[column : column + 2], *ys[row : row + 2]))].append(word)
    rows = [
        [_part(held, owners.get((row, column)), xs, column) for column in range(len(xs) - 1)]
        for row in range(len(ys) - 1)
    ]
    rows = [row for whole in rows if any(whole) for row in _unstacked(whole)]
    used = [column for column in range(len(xs) - 1) if any(row[column] for row in rows)]
    if len(used) < 2 or len(held) < 2 or any(len(cell) > MAX_CELL_LINES for row in rows for cell in row):
        return None
    text, height = " ".join(word.text for word in inside), median(word.height for word in inside)
    return Grid(text, inside[0].page, *area, ocr=inside[0].ocr, rows=rows, edges=xs, line_height=height)


def _between(edges: list[float], start: float, end: float) -> range:
    return range(edges.index(start), edges.index(end))


def _part(held: dict[Box, Cell], cell: Box | None, xs: list[float], column: int) -> Cell:
    """A wide cell is a merged one, unless its words stand apart in the columns: then the lines were left out."""
    words = held.get(cell, []) if cell else []
    if cell and len(_between(xs, cell.left, cell.right)) > 1 and len(groups := _gutters(words)) > 0:
        places = {(bisect(groups, word.left), bisect(xs, word.box.centre)) for word in words}
        if len(places) == len(groups) + 1 == len({place for _, place in places}):
            words = [word for word in words if xs[column] <= word.box.centre < xs[column + 1]]
    return [_joined(line) for line in in_lines(words)]


def _joined(line: list[Run]) -> Run:
    text, bold = " ".join(word.text for word in line), all(word.bold for word in line)
    return replace(line[0], text=text, right=line[-1].right, bold=bold)


def _unstacked(row: list[Cell]) -> list[list[Cell]]:
    """Rows with no line between them: a column has a short amount on each line, and the first has a name beside it."""
    for amounts in row[1:]:
        short = len(amounts) > 1 and all(
            line.text[:2].strip("€$")[:1].isdigit() and len(line.text) < 16 for line in amounts
        )
        if short and all(
            any(name.level_with(line) and not name.text[0].islower() for name in row[0]) for line in amounts
        ):
            starts = [line.top for line in amounts[1:]]
            return [
                [[line for line in cell if bisect(starts, line.box.middle) == at] for cell in row]
                for at in range(len(amounts))
            ]
    return [row]
