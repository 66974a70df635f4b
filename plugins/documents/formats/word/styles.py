"""A property as Word resolves it: the text's own, else its style's, else that of the style that one is based on."""

import re
from functools import cache
from typing import Any

from docx.oxml.ns import qn

MAX_ANCESTORS = 20


@cache
def _path(path: str) -> str:
    return "/".join(qn(f"w:{name}") for name in path.split("/"))


def find(element: Any, path: str) -> Any:
    return element.find(_path(path))


def value(element: Any, path: str, attribute: str = "val") -> str | None:
    """None when the property is absent, and empty when it is present with no value."""
    found = None if element is None else find(element, path)
    return None if found is None else str(found.get(_path(attribute), ""))


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


class Styles:
    def __init__(self, root: Any) -> None:
        self._styles = {style.get(qn("w:styleId")): style for style in root.iter(qn("w:style"))}
        usual = (
            name
            for name, style in self._styles.items()
            if style.get(qn("w:type")) == "paragraph" and is_on(style.get(qn("w:default")))
        )
        self._usual = next(usual, None)
        self.language = (value(root, "docDefaults/rPrDefault/rPr/lang") or "en")[:2]
        self.inherited = cache(self._inherited)

    def _inherited(self, name: str | None, path: str, attribute: str = "val") -> str | None:
        for _ in range(MAX_ANCESTORS):
            if (style := self._styles.get(name)) is None:
                break
            if (found := value(style, path, attribute)) is not None:
                return found
            name = value(style, "basedOn")
        return None

    def of(self, paragraph: Any) -> str | None:
        return value(paragraph, "pPr/pStyle") or self._usual

    def name(self, style: str | None) -> str:
        return (value(self._styles.get(style), "name") or "").lower()

    def paragraph(self, paragraph: Any, path: str, attribute: str = "val") -> str | None:
        own = value(paragraph, f"pPr/{path}", attribute)
        return self.inherited(self.of(paragraph), f"pPr/{path}", attribute) if own is None else own

    def run(self, run: Any, style: str | None, name: str, attribute: str = "val") -> str | None:
        """`style` is the paragraph's."""
        path = f"rPr/{name}"
        if (found := value(run, path, attribute)) is None:
            found = self.inherited(value(run, "rPr/rStyle"), path, attribute)
        return self.inherited(style, path, attribute) if found is None else found

    def heading_level(self, paragraph: Any) -> int:
        if (name := self.name(self.of(paragraph))) == "title":
            return 1
        if heading := re.fullmatch(r"(?:heading|título) (\d)", name):
            return int(heading[1]) + 1
        outline = self.paragraph(paragraph, "outlineLvl")
        return int(outline) + 2 if outline and int(outline) < 9 else 0

    def marks_first_row(self, table: Any) -> bool:
        style = self._styles.get(value(table, "tblPr/tblStyle"))
        parts = () if style is None else style.iter(qn("w:tblStylePr"))
        wanted = value(table, "tblPr/tblLook", "firstRow") not in ("0", "false")
        return wanted and any(part.get(qn("w:type")) == "firstRow" for part in parts)
