"""A page's words into runs and ruled tables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

from plugins.documents.formats.equations import fraction
from plugins.documents.formats.pages.layout import BULLET, CLAUSE
from plugins.documents.formats.pages.ruled import grids
from plugins.documents.formats.pages.shapes import Box, Grid, Run, around, insert
from plugins.files.symbols import is_mark, raised

CELL_GAP = 0.85
"""A space wider than this many line heights separates two cells."""
NARROW_GAP = 0.45
"""So does this one, where the lines around it have a column's edge."""
MARK_GAP = 2.5
MAX_BARS = 200

_SENTENCE_END = re.compile(r"[a-z]{3}\.$")


def runs_of(words: list[Run], rules: Sequence[Box]) -> list[Run]:
    words = _with_fractions(_with_raised_marks(_without_blanks(words)), rules)
    for grid in grids(words, rules):
        inside = [at for at, word in enumerate(words) if grid.box.holds(word.box)]
        words = (
            [*words[: inside[0]], grid, *(word for word in words[inside[0] :] if not grid.box.holds(word.box))]
            if inside
            else words
        )
    lines: list[list[Run]] = []
    for word in words:
        last = lines[-1][-1] if lines else None
        if (
            last
            and Grid not in (type(last), type(word))
            and last.level_with(word)
            and word.left > last.right - word.height
        ):
            lines[-1].append(word)
        else:
            lines.append([word])
    return [run for line, starts in zip(lines, _cell_starts(lines), strict=True) for run in _runs(line, starts)]


def _cell_starts(lines: list[list[Run]]) -> Iterator[list[Run]]:
    """In each line, the words after a wide space that line up with such a word in a line nearby."""
    spaces = sorted(gap for line in lines for gap in _gaps(line) if gap > 0.1 * line[0].height)
    wide = 1.7 * spaces[len(spaces) // 4] if spaces else 0
    apart = [_apart(line, wide) for line in lines]
    for at, own in enumerate(apart):
        others = [word for near in (*apart[max(at - 3, 0) : at], *apart[at + 1 : at + 4]) for word in near]
        yield [word for word in own if any(abs(word.left - other.left) < 0.3 for other in others)]


def _apart(line: list[Run], wide: float) -> list[Run]:
    gaps = _gaps(line)
    if len(gaps) > 3 and median(gaps) < 1.1 * min(gaps):
        wide = max(wide, 1.7 * min(gaps))  # the spaces of a justified line are all stretched alike
    return [word for word, gap in zip(line[1:], gaps, strict=True) if gap > max(wide, NARROW_GAP * word.height)]


def _gaps(line: list[Run]) -> list[float]:
    return [word.left - before.right for before, word in pairwise(line)]


def _without_blanks(words: list[Run]) -> list[Run]:
    """A word that was struck out comes with no text. Its neighbour takes its room, which would else part two cells."""
    kept: list[Run] = []
    for word in words:
        last = kept[-1] if kept else None
        if (
            last
            and not (last.text and word.text)
            and last.level_with(word)
            and abs(word.left - last.right) < CELL_GAP * word.height
        ):
            kept[-1] = replace(word if word.text else last, left=last.left, right=word.right)
        else:
            kept.append(word)
    return [word for word in kept if word.text]


def _with_raised_marks(words: list[Run]) -> list[Run]:
    """A footnote's mark, at either end, may come as a word of its own."""
    kept: list[Run] = []
    for word, following in zip(words, [*words[1:], None], strict=False):
        if word.text.isdecimal() and len(word.text) < 4:
            if kept and word.box.is_raised_from(kept[-1].box) and abs(word.left - kept[-1].right) < kept[-1].height / 2:
                kept[-1] = replace(kept[-1], text=kept[-1].text + raised(word.text), right=word.right)
                continue
            if (
                following
                and word.box.is_raised_from(following.box)
                and 0 < following.left - word.left < 3 * following.height
            ):
                word = replace(word, text=raised(word.text), top=following.top, bottom=following.bottom)
        kept.append(word)
    return kept


def _with_fractions(words: list[Run], rules: Sequence[Box]) -> list[Run]:
    """A bar that is as wide as what is over or under it, with text that goes on at its own height."""
    bars = [rule for rule in rules if rule.height < rule.width < 300]
    for bar in bars if len(bars) <= MAX_BARS else ():
        near = [word for word in words if word.top - word.height < bar.middle < word.bottom + word.height]
        own = [word for word in near if word.right > bar.left + 1 and word.left < bar.right - 1]
        above = [word for word in own if -0.3 < (bar.middle - word.bottom) / word.height < 0.6]
        below = [word for word in own if -0.3 < (word.top - bar.middle) / word.height < 0.6]
        beside = [
            word
            for word in near
            if bar.strikes(word.box) and max(word.left - bar.right, bar.left - word.right) < word.height
        ]
        if above and below and beside and _fits(bar, above, below):
            text = fraction(*(" ".join(word.text for word in part) for part in (above, below)))
            words = [word for word in words if word not in above and word not in below]
            insert(words, replace(beside[0], text=text, left=bar.left, right=bar.right))
    return words


def _fits(bar: Box, *parts: list[Run]) -> bool:
    boxes, slack = [around(word.box for word in part) for part in parts], parts[0][0].height
    return (
        all(abs(box.centre - bar.centre) < slack / 2 for box in boxes)
        and abs(max(box.width for box in boxes) - bar.width) < slack
    )


def _runs(line: list[Run], starts: list[Run]) -> list[Run]:
    """Wide spaces part cells, unless the line is justified: then even its narrowest space is stretched."""
    gaps = _gaps(line)
    stretched = 2 * min(gaps) if len(gaps) > 3 and min(gaps) < CELL_GAP * line[0].height else 0
    runs = line[:1]
    for word, gap in zip(line[1:], gaps, strict=True):
        last = runs[-1]
        labels = gap < MARK_GAP * word.height if is_mark(last.text) else BULLET.fullmatch(last.text + " ")
        style = word if labels else last
        usual = CELL_GAP * max(last.height, word.height) * (2 if _SENTENCE_END.search(last.text) else 1)
        if style is word or (gap < max(stretched, usual) and word not in starts):
            space = "" if word.text in (".", ",", ";") and gap < 0.1 * word.height else " "
            text, bold = last.text + space + word.text, style.bold and word.bold
            runs[-1] = Run(text, word.page, last.left, word.right, style.top, style.bottom, bold, last.ocr or word.ocr)
        else:
            runs.append(word)
    # A tab after a clause's number makes no table.
    if len(runs) == 2 and (found := CLAUSE.match(text := f"{runs[0].text} {runs[1].text}")):
        return [replace(runs[1], text=text, left=runs[0].left)] if found.end() > len(runs[0].text) else runs
    return runs
