"""Word's automatic numbers, counted as it counts them."""

import re
from collections import defaultdict
from typing import Any

from docx.oxml.ns import qn

from plugins.documents.formats.numerals import numeral
from plugins.documents.formats.word.styles import Styles, find, is_on, value
from plugins.files.symbols import as_drawn, is_mark

LEVELS = 9


class Numbering:
    def __init__(self, root: Any, styles: Styles) -> None:
        self._styles = styles
        self._lists = _by(root, "num", "numId")
        self._definitions = _by(root, "abstractNum", "abstractNumId")
        self._counts: dict[Any, dict[int, int]] = defaultdict(dict)
        """Lists that share a definition go on from one another."""
        self._begun: set[tuple[Any, int]] = set()

    def next(self, paragraph: Any) -> str:
        """The paragraph's number, or a bullet that is a tick or a box."""
        own = self._lists.get(self._styles.paragraph(paragraph, "numPr/numId"))
        if own is None or (definition := self._definition(own)) is None:
            return ""
        overrides = _by(own, "lvlOverride", "ilvl")
        levels = _by(definition, "lvl", "ilvl")
        levels |= {at: level for at, each in overrides.items() if (level := find(each, "lvl")) is not None}
        linked = (at for at, level in levels.items() if value(level, "pStyle") == self._styles.of(paragraph))
        depth = int(
            value(paragraph, "pPr/numPr/ilvl")
            or next(linked, None)
            or self._styles.paragraph(paragraph, "numPr/ilvl")
            or 0
        )
        if (level := levels.get(str(depth))) is None:
            return ""
        counts = self._counts[definition]
        restart = None if (own, depth) in self._begun else value(overrides.get(str(depth)), "startOverride")
        self._begun.add((own, depth))
        for above in range(depth):
            counts.setdefault(above, _start(levels.get(str(above))))
        counts[depth] = int(restart) if restart else counts[depth] + 1 if depth in counts else _start(level)
        for deeper in range(depth + 1, LEVELS):
            if depth < int(value(levels.get(str(deeper)), "lvlRestart") or LEVELS):
                counts.pop(deeper, None)
        return self._label(level, levels, counts)

    def _definition(self, own: Any) -> Any:
        definition = self._definitions.get(value(own, "abstractNumId"))
        if style := value(definition, "numStyleLink"):
            return next((each for each in self._definitions.values() if value(each, "styleLink") == style), None)
        return definition

    def _label(self, level: Any, levels: dict[Any, Any], counts: dict[int, int]) -> str:
        text = value(level, "lvlText") or ""
        if value(level, "numFmt") == "bullet":
            return sign if is_mark(sign := as_drawn(text, value(level, "rPr/rFonts", "ascii"))) else ""
        language = (value(level, "rPr/lang") or self._styles.language)[:2]

        def number(place: re.Match[str]) -> str:
            depth = int(place[1]) - 1
            style = "" if is_on(value(level, "isLgl")) else value(levels.get(str(depth)), "numFmt") or ""
            return "" if style in ("none", "bullet") else numeral(counts.get(depth, 1), style, language)

        return re.sub(r"%([1-9])", number, text)


def _by(parent: Any, tag: str, key: str) -> dict[Any, Any]:
    return {} if parent is None else {each.get(qn(f"w:{key}")): each for each in parent.iterchildren(qn(f"w:{tag}"))}


def _start(level: Any) -> int:
    return int(value(level, "start") or 1)
