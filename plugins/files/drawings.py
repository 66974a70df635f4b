"""What floats over a worksheet's cells: check boxes, text boxes, pictures and charts."""

from dataclasses import dataclass, field
from typing import Any
from zipfile import ZipFile

from lxml import etree
from openpyxl.packaging.relationship import get_dependents

from plugins.files.archives import MAX_NODES
from plugins.files.limits import check, nodes_in
from plugins.files.symbols import box

ROW_PIXELS = 20


@dataclass
class Drawn:
    boxes: list[tuple[int, int, str]] = field(default_factory=list)
    """The row, the column, and the box with its label."""
    texts: list[str] = field(default_factory=list)
    pictures: list[bytes] = field(default_factory=list)
    charts: bool = False


def drawn_on(archive: ZipFile, sheet: str) -> Drawn:
    drawn = Drawn()
    for kind, path in _related(archive, sheet):
        if kind == "vmlDrawing":
            drawn.boxes += [_box(data) for data in _parsed(archive, path).iter("{*}ClientData") if _is_box(data)]
        elif kind == "drawing":
            related = _related(archive, path)
            drawn.charts |= any(kind == "chart" for kind, _ in related)
            drawn.pictures += [archive.read(part) for kind, part in related if kind == "image"]
            drawn.texts += [_text(line) for line in _parsed(archive, path).xpath(_LINES)]
    return drawn


_LINES = "//*[local-name()='sp'][not(*/*[@hidden='1' or @hidden='true'])]/*/*[local-name()='p']"


def _related(archive: ZipFile, part: str) -> list[tuple[str, str]]:
    names, path = archive.namelist(), "{0}/_rels/{2}.rels".format(*part.rpartition("/"))
    found: Any = get_dependents(archive, path) if path in names else []
    return [(each.Type.rpartition("/")[2], each.target) for each in found if each.target in names]


def _parsed(archive: ZipFile, path: str) -> Any:
    check(nodes_in(markup := archive.read(path)), MAX_NODES, "elements and attributes")
    # Excel's VML is not always well formed.
    root = etree.fromstring(markup or b" ", etree.XMLParser(recover=True, resolve_entities=False))
    return etree.Element("empty") if root is None else root


def _is_box(data: Any) -> bool:
    hidden = "visibility:hidden" in data.getparent().get("style", "")
    return data.get("ObjectType") in ("Checkbox", "Radio") and not hidden and bool(data.findtext("{*}Anchor"))


def _box(data: Any) -> tuple[int, int, str]:
    """It is often dropped a little above its row, so its middle places it."""
    left, _, top, down, _, _, bottom, further = map(int, data.findtext("{*}Anchor").split(","))
    row = int((top + bottom + (min(down, ROW_PIXELS) + min(further, ROW_PIXELS)) / ROW_PIXELS) / 2)
    label = " ".join(text for part in data.getparent().iter("{*}textbox") for text in part.itertext())
    return row + 1, left + 1, f"{box((data.findtext('{*}Checked') or '0').strip() == '1')} {label}"


def _text(line: Any) -> str:
    runs = (run for run in line.iter("{*}r") if not run.xpath("*[@strike and @strike != 'noStrike']"))
    return "".join(run.findtext("{*}t") or "" for run in runs)
